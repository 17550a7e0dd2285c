# From the top of the sources: docker build --file packaging/Dockerfile --tag binwake .

FROM debian:12-slim AS build
# Debian keeps only the latest version of a package, so a pinned one would soon be gone.
# hadolint ignore=DL3008,DL3009
RUN apt-get update && apt-get install --yes --no-install-recommends git make
WORKDIR /src
COPY . .
RUN make deb

FROM debian:12-slim
# The user comes first, so that its id is known to those who mount a volume.
# hadolint ignore=DL3008
RUN --mount=from=build,source=/src/build,target=/build \
    groupadd --gid 10001 binwake \
    && useradd --uid 10001 --gid binwake --home-dir /var/lib/binwake --shell /usr/sbin/nologin binwake \
    && install -d -o binwake -g binwake -m 700 /var/lib/binwake \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        systemd-standalone-sysusers /build/binwake_*.deb \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
# So that every command finds the state in /var/lib/binwake.
ENV XDG_STATE_HOME=/var/lib
VOLUME /var/lib/binwake
EXPOSE 8083
ENTRYPOINT ["binwake"]
CMD ["--help"]
