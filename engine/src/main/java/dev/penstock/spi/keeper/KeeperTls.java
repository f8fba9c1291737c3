package dev.penstock.spi.keeper;

import java.nio.file.Path;
import java.util.Optional;

/**
 * TLS to ZooKeeper, as PEM files. The server's certificate is always verified, with its host name.
 *
 * @param authorities the certificates to trust; without them, the JVM's
 * @param identity this node's private key and its certificates, for a server that asks for them
 */
public record KeeperTls(Optional<Path> authorities, Optional<Path> identity) {}
