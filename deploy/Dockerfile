# From the repository's root:
#   docker build -f deploy/Dockerfile -t byname-demo .
# deploy/service/ builds your own service on the `sdk` and `runtime` stages.

# Debian 12, or an image made from it.
ARG BASE=debian:12-slim

FROM ${BASE} AS toolchain
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends g++ cmake ninja-build pkgconf \
      libboost1.81-dev libnghttp2-dev libssl-dev zlib1g-dev libprotobuf-dev libsimdjson-dev \
      libfmt-dev libspdlog-dev libcli11-dev prometheus-cpp-dev \
 && rm -rf /var/lib/apt/lists/*

# A compiler, and byname installed where find_package looks.
FROM toolchain AS sdk
COPY CMakeLists.txt /byname/
COPY deploy/cmake /byname/deploy/cmake
COPY reflection /byname/reflection
COPY dispatch /byname/dispatch
COPY proto /byname/proto
COPY server /byname/server
COPY clients/CMakeLists.txt /byname/clients/
COPY clients/cpp /byname/clients/cpp
COPY tests/kit /byname/tests/kit
COPY examples /byname/examples
ENV LDFLAGS=-Wl,--as-needed
RUN cmake -S /byname -B /byname/build -G Ninja -DBYNAME_GRPC=OFF \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
 && cmake --build /byname/build --parallel "$(nproc)" \
 && cmake --install /byname/build --strip \
 && rm -rf /byname/build

# All that a byname server needs around it. It writes no file, so the root can be read-only.
FROM ${BASE} AS runtime
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends libnghttp2-14 libssl3 zlib1g libprotobuf32 \
      libsimdjson14 libfmt9 libspdlog1.10 libprometheus-cpp-core1.0 \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
COPY deploy/healthcheck.sh /usr/local/lib/byname/
# An empty host is every interface, in IPv4 and IPv6.
# The grace period ends before the ten seconds that `docker stop` allows.
ENV BYNAME_LISTEN=:50051 BYNAME_ADMIN_LISTEN=:9464 BYNAME_GRACE=9s
EXPOSE 50051 9464
USER 65532:65532
HEALTHCHECK --interval=10s --timeout=3s CMD ["bash", "/usr/local/lib/byname/healthcheck.sh"]

FROM runtime AS demo
COPY --from=sdk /usr/local/bin/byname-demo /usr/local/bin/
ENTRYPOINT ["byname-demo"]
