# Built from the top of the checkout: docker build -f ci/docker/Dockerfile -t pqrig .
ARG BASE=debian:13-slim

FROM ${BASE} AS base
COPY ci/docker/dpkg.cfg /etc/dpkg/dpkg.cfg.d/pqrig

# Settings come before packages: without BuildKit, a step takes longer the more files there are.
FROM base AS database
ENV PATH=/usr/lib/postgresql/17/bin:$PATH PGDATA=/data/17
STOPSIGNAL SIGINT
CMD ["database.sh"]
RUN mkdir -p /etc/postgresql-common \
    && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        -o Dpkg::Options::=--force-confold postgresql-17 \
    && rm -rf /var/cache/apt/* /var/lib/apt/lists/* \
    && install -d -o postgres -g postgres /data /tls
COPY ci/docker/database.sh /usr/local/bin/
USER postgres

FROM base AS pqrig
ENV PATH=/opt/pqrig/bin:$PATH PQRIG_HOME=/var/lib/pqrig
CMD ["pqrig", "--help"]
RUN useradd --uid 10001 --create-home pqrig \
    && install -d -o pqrig -g pqrig /var/lib/pqrig /credentials \
    && install -d -m 700 /sealed
# newlib's C++ library, which it recommends, would add 2 GB.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        bubblewrap ca-certificates clang cmake g++ gcc-arm-none-eabi git libc6-dev \
        libclang-rt-dev libcpucycles1 libgmp-dev libnewlib-arm-none-eabi libssl-dev make meson \
        ninja-build openocd python3-venv tini valgrind \
    && rm -rf /var/cache/apt/* /var/lib/apt/lists/*
COPY ci/requirements.txt /tmp/
RUN python3 -m venv /opt/pqrig \
    && pip install --no-cache-dir --no-compile -r /tmp/requirements.txt \
    && find /opt/pqrig/lib -type d \( -name tests -o -name SelfTest \) -prune -exec rm -r {} + \
    && python -m compileall -q -j 0 /opt/pqrig/lib
COPY . /tmp/source
RUN pip install --no-cache-dir --no-deps /tmp/source \
    && install /tmp/source/ci/gate.sh /usr/local/bin/pqrig-ci \
    && rm -rf /tmp/source /tmp/requirements.txt
USER pqrig
