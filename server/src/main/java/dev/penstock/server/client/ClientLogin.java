package dev.penstock.server.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.access.TlsFiles;
import dev.penstock.spi.User;
import java.util.Base64;

/** The user and password that a client sends, and the certificates by which it trusts the server. */
public record ClientLogin(String user, String password, TlsFiles tls) {
    public static final ClientLogin DEFAULT = new ClientLogin(User.DEFAULT.name(), "", TlsFiles.NONE);

    String authorization() {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    /** Without the password. */
    @Override
    public String toString() {
        return user;
    }
}
