# Builds an image that serves a level as an unprivileged user, and keeps its recordings in /data.
#
#     docker build -t worldd .
#     docker run --rm --name worldd --network host -v worldd-data:/data worldd
#
# The daemon listens on loopback only, so a port published with -p does not reach it. Share the host's network, as
# above, or call it from inside: docker exec worldd worldd call status
#
# To serve your own level, add -v "$PWD/level.json:/level.json:ro" and end the line with: serve /level.json

# Debian 12, or a mirror or derivative of it.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY scripts/common.sh scripts/setup scripts/
RUN scripts/setup npm
COPY . .
RUN meson setup build -Dtests=disabled && ninja -C build worldd

FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends libcjson1 libhttp-parser2.9 liblua5.4-0 libsodium23 libuv1 \
        libwslay1 libzstd1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin worldd \
    && install -d -o worldd -g worldd /data
COPY --from=build /source/build/worldd /usr/local/bin/
COPY examples/orbit.json LICENSE /usr/local/share/worldd/
USER 10001
WORKDIR /data
ENV WORLDD_DATA=/data
VOLUME /data
ENTRYPOINT ["worldd"]
CMD ["serve", "/usr/local/share/worldd/orbit.json"]
