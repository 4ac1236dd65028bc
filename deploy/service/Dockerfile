# An image of your own service. Make the two images that it starts from in byname's root:
#   docker build -f deploy/Dockerfile --target sdk -t byname-sdk .
#   docker build -f deploy/Dockerfile --target runtime -t byname-runtime .
ARG SDK=byname-sdk
ARG RUNTIME=byname-runtime

FROM ${SDK} AS build
COPY . /service
RUN cmake -S /service -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release && cmake --build /build

FROM ${RUNTIME}
COPY --from=build /build/greeter /usr/local/bin/
ENTRYPOINT ["greeter"]
