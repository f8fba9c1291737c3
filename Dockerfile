# This file is untested. docs/server.md says how to run the image.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn --batch-mode --no-transfer-progress -Dmaven.test.skip --projects server --also-make package \
    && mkdir /opt/penstock \
    && tar -xf server/target/penstock-*.tar -C /opt/penstock --strip-components=1

FROM eclipse-temurin:17-jre
COPY --from=build /opt/penstock /opt/penstock
RUN useradd --system --uid 10001 --create-home penstock \
    && install -d -o penstock /var/lib/penstock \
    && ln -s /opt/penstock/bin/penstock /usr/local/bin/penstock \
    && penstock warm-up
USER 10001
WORKDIR /var/lib/penstock
VOLUME /var/lib/penstock
EXPOSE 8123 9000 9440
ENTRYPOINT ["penstock"]
# A published port is beyond the container's loopback, so the config must give every user a password.
CMD ["server", "--config", "/etc/penstock/penstock.yaml", "--listen-host", "0.0.0.0", "--data-dir", "/var/lib/penstock"]
