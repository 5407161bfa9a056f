// The limit: nothing but the sends. It replays the writes that one of our viewers got, to every socket.
//
//   bare WRITES_FILE VIEWERS
//
// It prints its port and seats the viewers. Each line on stdin plays the file once, and is answered with the
// epoch time of its second zero.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static char buffer[1 << 24];

static int listen_on_loopback(void) {
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, 4096)) exit(1);
  getsockname(listener, (struct sockaddr *)&address, &size);
  dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
  return listener;
}

static int seat(int listener) {
  int on = 1, fd = accept(listener, NULL, NULL);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (recv(fd, buffer, sizeof buffer, 0) <= 0) exit(1);
  dprintf(fd, "HTTP/1.1 101 Switching Protocols\r\n\r\n");
  return fd;
}

static void play(FILE *writes, const int *sockets, int count) {
  struct { double t; int64_t size; } next;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  double zero = now.tv_sec + now.tv_nsec / 1e9;
  for (rewind(writes); fread(&next, sizeof next, 1, writes) && fread(buffer, next.size, 1, writes);) {
    double due = zero + next.t;
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &(struct timespec){due, (due - (time_t)due) * 1e9}, NULL);
    for (int i = 0; i < count; i++) send(sockets[i], buffer, next.size, MSG_NOSIGNAL);
  }
  dprintf(STDOUT_FILENO, "%f\n", zero);
}

int main(int argc, char **argv) {
  FILE *writes = argc == 3 ? fopen(argv[1], "r") : NULL;
  if (!writes) return fputs("usage: bare WRITES_FILE VIEWERS\n", stderr), 2;
  int count = atoi(argv[2]), listener = listen_on_loopback(), *sockets = calloc(count, sizeof *sockets);
  for (int i = 0; i < count; i++) sockets[i] = seat(listener);
  while (getchar() != EOF) play(writes, sockets, count);
}
