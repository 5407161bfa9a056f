# An origin and two edges on NATS, behind Caddy. Copy env.example to .env, fill it in, and `docker compose up`.
name: glyphlive

x-glyphlive: &glyphlive
  image: glyphlive
  pull_policy: never
  build: { context: ../.., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  depends_on: [nats]
  networks: [front, bus]
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { nofile: 65536 }
  configs: [{ source: settings, target: /etc/glyphlive.toml }]

x-edge: &edge
  <<: *glyphlive
  command: >-
    edge --host 0.0.0.0 --port 3001 --ssh-port 2222 --config /etc/glyphlive.toml
    --public-url https://${SITE:?} --ssh-host-key /keys/ssh_host_key
  environment:
    GLYPHLIVE_BUS: nats://edge:${EDGE_PASSWORD:?}@nats:4222
  volumes: [/data, "ssh-key:/keys"]

services:
  origin:
    <<: *glyphlive
    command: >-
      serve --host 0.0.0.0 --port 3001 --ssh-port 2222 --config /etc/glyphlive.toml
      --public-url https://${SITE:?}
    environment:
      GLYPHLIVE_BUS: nats://origin:${ORIGIN_PASSWORD:?}@nats:4222
    env_file: [{ path: providers.env, required: false }]
    volumes: ["show:/data"]

  edge1:
    <<: *edge
    ports: ["${SSH_PORT:-2222}:2222"]

  edge2: *edge

  nats:
    image: nats:2
    command: --config /etc/nats.conf
    restart: unless-stopped
    networks: [bus]
    environment:
      # NATS parses a variable as it would the file, so one that starts with a digit needs the inner quotes.
      ORIGIN_PASSWORD: '"${ORIGIN_PASSWORD:?}"'
      EDGE_PASSWORD: '"${EDGE_PASSWORD:?}"'
    volumes: ["./nats.conf:/etc/nats.conf:ro"]

  caddy:
    image: caddy:2
    restart: unless-stopped
    networks:
      front: { ipv4_address: 172.30.11.2 }
    ports: ["80:80", "443:443"]
    ulimits: { nofile: 262144 }
    environment:
      SITE: ${SITE:?}
      ORIGIN: origin:3001
      EDGES: edge1:3001 edge2:3001
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]

configs:
  settings: { file: ./config.toml }

networks:
  front:
    ipam:
      config: [{ subnet: 172.30.11.0/24, ip_range: 172.30.11.128/25 }]
  bus:
    internal: true

volumes:
  show:
  ssh-key:
  certificates:
