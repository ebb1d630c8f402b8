# One host, on this machine's loopback, for a proxy to end TLS in front of. See docs/deployment.md.
name: worldd
services:
  worldd:
    build: ..
    command: [serve, /game/level.json, --resume]
    restart: unless-stopped
    stop_grace_period: 1m
    ports: ["127.0.0.1:7777:7777"]
    environment:
      WORLDD_JWT_KEY_FILE: /run/secrets/worldd-jwt-key
    secrets: [worldd-token, worldd-jwt-key]
    volumes:
      - data:/data
      - ${GAME:-../examples/arena}:/game:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      nofile: 65536
secrets:
  worldd-token: {file: secrets/admin.token}
  worldd-jwt-key: {file: secrets/jwt.key}
volumes:
  data:
