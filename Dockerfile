# Builds an image that serves a level as an unprivileged user, and keeps its worlds in /data. See docs/deployment.md.
#
#     docker build -t worldd .
#     docker run --rm --name worldd -p 127.0.0.1:7777:7777 -v worldd-data:/data worldd
#     docker exec worldd worldd call status

# Debian 12, or a mirror or derivative of it.
ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY scripts/common.sh scripts/setup scripts/
COPY scripts/common/ scripts/common/
RUN scripts/setup npm
COPY . .
RUN meson setup build -Dtests=disabled -Dinspector=enabled && ninja -C build worldd

FROM ${BASE_IMAGE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends libcjson1 libhttp-parser2.9 liblua5.4-0 libsodium23 libuv1 \
        libwslay1 libzstd1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin worldd \
    && install -d -o worldd -g worldd /data
COPY --from=build /source/build/worldd /usr/local/libexec/
COPY deploy/container/ /usr/local/bin/
COPY examples/orbit.json LICENSE /usr/local/share/worldd/
USER 10001:10001
WORKDIR /data
ENV WORLDD_DATA=/data WORLDD_LISTEN=0.0.0.0:7777
VOLUME /data
EXPOSE 7777
HEALTHCHECK --interval=10s --timeout=5s CMD ["worldd-health"]
ENTRYPOINT ["worldd"]
CMD ["serve", "/usr/local/share/worldd/orbit.json", "--resume"]
