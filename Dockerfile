FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock build.rs ./
COPY migrations migrations
COPY languages languages
COPY assets assets
COPY templates templates
COPY src src
RUN cargo build --release --locked

FROM debian:bookworm-slim
# Trackers' certificates are checked against these.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
RUN useradd --system --uid 10001 effortcast && install -d -o effortcast -m 700 /data
COPY --from=build /source/target/release/effortcast /usr/local/bin/
USER 10001
ENV EFFORTCAST_DATA_DIR=/data EFFORTCAST_LISTEN=0.0.0.0:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["effortcast"]
CMD ["serve"]
