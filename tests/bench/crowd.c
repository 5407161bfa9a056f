// The load generator: many websocket viewers in one epoll loop. Linux only, loopback only.
//
//   crowd PORT VIEWERS AT_ONCE DEFLATE SAMPLES SAMPLE_FILE
//
// Each viewer reads every byte, follows the framing and answers pings, as a browser does. A few, spread
// evenly, also log each read with its time, for crowd.py to inflate and check. It prints a line of totals
// once all are seated and another for each line on stdin, and ends when stdin does.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

enum { PING = 9, PONG = 10, FIN = 0x80, MASKED = 0x80, MOST_CONTROL_BYTES = 125 };
enum { MOST_EVENTS = 512, NAP_US = 300 };

typedef struct {
  int fd, sampled, asked, seated;
  uint32_t http_tail;    // the response's last four bytes, to find its end
  uint8_t header[10], header_bytes, ping_bytes, ping[MOST_CONTROL_BYTES];
  uint64_t payload_left; // of the current frame
  uint64_t message_bytes;
} Viewer;

static Viewer *viewers;
static int port, count, at_once, deflate, samples, poller, dialled, seated, closed;
static uint64_t wire_bytes;
static FILE *sample_file;

static void fail(const char *what) {
  perror(what);
  exit(1);
}

static double seconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static void watch(int operation, int fd, uint32_t events, Viewer *viewer) {
  struct epoll_event event = {events, {.ptr = viewer}};
  if (epoll_ctl(poller, operation, fd, &event)) fail("epoll_ctl");
}

static void dial(Viewer *viewer) {
  struct sockaddr_in server = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  struct linger reset_on_close = {1, 0}; // or the next crowd would find the ports in TIME_WAIT
  int on = 1;
  if ((viewer->fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0)) < 0) fail("socket");
  setsockopt(viewer->fd, SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close);
  setsockopt(viewer->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (connect(viewer->fd, (struct sockaddr *)&server, sizeof server) && errno != EINPROGRESS) fail("connect");
  watch(EPOLL_CTL_ADD, viewer->fd, EPOLLOUT, viewer);
}

static void ask(Viewer *viewer) {
  const char *offer = "Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits\r\n";
  if (dprintf(viewer->fd,
              "GET /ws HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
              "Sec-WebSocket-Key: Z2x5cGhsaXZlIGNyb3dkIQ==\r\nSec-WebSocket-Version: 13\r\n%s\r\n",
              port, deflate ? offer : "") < 0)
    fail("handshake");
  viewer->asked = 1;
  watch(EPOLL_CTL_MOD, viewer->fd, EPOLLIN, viewer);
}

static void report(void) {
  printf("{\"cpu_s\":%f,\"closed\":%d,\"wire_bytes\":%lu,\"message_bytes\":[", seconds(CLOCK_PROCESS_CPUTIME_ID),
         closed, wire_bytes);
  for (int i = 0; i < count; i++) printf(i ? ",%lu" : "%lu", viewers[i].message_bytes);
  puts("]}");
  fflush(sample_file);
  fflush(stdout);
}

// Returns how many of the bytes belong to the HTTP response.
static size_t read_response(Viewer *viewer, const uint8_t *data, size_t size) {
  if (!viewer->http_tail && (size < 12 || memcmp(data, "HTTP/1.1 101", 12))) {
    fprintf(stderr, "refused: %.*s\n", (int)size, data);
    exit(1);
  }
  for (size_t i = 0; i < size; i++)
    if ((viewer->http_tail = viewer->http_tail << 8 | data[i]) == 0x0d0a0d0a) {
      viewer->seated = 1;
      if (++seated == count) report();
      return i + 1;
    }
  return size;
}

static int header_complete(const Viewer *viewer) {
  int length = viewer->header[1];
  return viewer->header_bytes >= 2 && viewer->header_bytes == (length == 127 ? 10 : length == 126 ? 4 : 2);
}

static void end_frame(Viewer *viewer) {
  if ((viewer->header[0] & 15) == PING) {
    uint8_t pong[6 + MOST_CONTROL_BYTES] = {FIN | PONG, MASKED | viewer->ping_bytes}; // a mask of zeros
    memcpy(pong + 6, viewer->ping, viewer->ping_bytes);
    send(viewer->fd, pong, 6 + viewer->ping_bytes, MSG_NOSIGNAL);
  }
  viewer->header_bytes = viewer->ping_bytes = 0;
}

static void read_frames(Viewer *viewer, const uint8_t *data, const uint8_t *end) {
  while (data < end) {
    if (!header_complete(viewer)) {
      viewer->header[viewer->header_bytes++] = *data++;
      if (!header_complete(viewer)) continue;
      viewer->payload_left = viewer->header_bytes == 2 ? viewer->header[1] : 0;
      for (int i = 2; i < viewer->header_bytes; i++) viewer->payload_left = viewer->payload_left << 8 | viewer->header[i];
    }
    size_t taken = viewer->payload_left < (size_t)(end - data) ? viewer->payload_left : (size_t)(end - data);
    if ((viewer->header[0] & 15) != PING) {
      viewer->message_bytes += taken;
    } else if (viewer->ping_bytes + taken <= MOST_CONTROL_BYTES) {
      memcpy(viewer->ping + viewer->ping_bytes, data, taken);
      viewer->ping_bytes += taken;
    }
    data += taken;
    if (!(viewer->payload_left -= taken)) end_frame(viewer);
  }
}

static void receive(Viewer *viewer) {
  static uint8_t buffer[1 << 18];
  ssize_t size = recv(viewer->fd, buffer, sizeof buffer, 0);
  if (size < 0 && errno == EAGAIN) return;
  if (size <= 0) {
    if (!viewer->seated) fail("closed during the handshake");
    close(viewer->fd);
    closed++;
    return;
  }
  size_t start = viewer->seated ? 0 : read_response(viewer, buffer, size);
  wire_bytes += size - start;
  if (viewer->sampled) {
    struct { double at; int32_t viewer, size; } entry = {seconds(CLOCK_REALTIME), viewer - viewers, size - start};
    fwrite(&entry, sizeof entry, 1, sample_file);
    fwrite(buffer + start, 1, entry.size, sample_file);
  }
  read_frames(viewer, buffer + start, buffer + size);
}

int main(int argc, char **argv) {
  if (argc != 7) return fputs("usage: crowd PORT VIEWERS AT_ONCE DEFLATE SAMPLES SAMPLE_FILE\n", stderr), 2;
  port = atoi(argv[1]), count = atoi(argv[2]), at_once = atoi(argv[3]), deflate = atoi(argv[4]), samples = atoi(argv[5]);
  if (!(sample_file = fopen(argv[6], "w"))) fail(argv[6]);
  viewers = calloc(count + 1, sizeof *viewers);
  for (int i = 0; i < samples; i++) viewers[(long)i * (count - 1) / (samples > 1 ? samples - 1 : 1)].sampled = 1;
  poller = epoll_create1(0);
  watch(EPOLL_CTL_ADD, STDIN_FILENO, EPOLLIN, NULL);
  if (!count) report();

  for (struct epoll_event events[MOST_EVENTS];;) {
    while (dialled < count && dialled - seated < at_once) dial(&viewers[dialled++]);
    int ready = epoll_wait(poller, events, MOST_EVENTS, -1);
    for (int i = 0; i < ready; i++) {
      Viewer *viewer = events[i].data.ptr;
      char line;
      if (viewer) (viewer->asked ? receive : ask)(viewer);
      else if (read(STDIN_FILENO, &line, 1) == 1) report();
      else return 0;
    }
    // Asleep in epoll_wait, we would make the server wake us for each send, a cost that no real viewer adds.
    if (ready < MOST_EVENTS) usleep(NAP_US);
  }
}
