package dev.penstock.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.server.testing.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;

/** HTTP on a bare socket, for what a client library would hide or refuse to do. */
final class RawConnection implements AutoCloseable {
    private final Socket socket;
    private final String target;

    RawConnection(Sql sql) throws IOException {
        socket = new Socket(InetAddress.getLoopbackAddress(), sql.url().getPort());
        socket.setSoTimeout(60_000);
        target = "/?" + sql.request().build().uri().getRawQuery();
    }

    /** The connection is left to be kept alive, so that the response is chunked. */
    void post(String body, int declaredLength) throws IOException {
        String head = "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %s\r\n\r\n";
        socket.getOutputStream().write((head.formatted(target, declaredLength) + body).getBytes(UTF_8));
    }

    void stopSending() throws IOException {
        socket.shutdownOutput();
    }

    String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = socket.getInputStream().read();
                next >= 0 && next != '\n';
                next = socket.getInputStream().read()) {
            line.append((char) next);
        }
        return line.toString().strip();
    }

    /** All that the server sends until it closes. */
    String readToEnd() throws IOException {
        return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
