package dev.penstock.server.s3;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Passes requests on to an S3 server, a connection for each, and makes chosen ones go wrong. */
final class FaultyProxy implements AutoCloseable {
    enum Fault {
        NONE,
        SLOW_DOWN,
        /** No answer comes until the client gives up. */
        SILENCE,
        /** The server carries the request out, and the connection is then closed. */
        LOST_REPLY,
        /** The second half of the answer is missing. */
        CUT_SHORT,
        /** The status is 200 and the body an error, which S3 documents for completing an upload. */
        ERROR_IN_BODY
    }

    private record Planned(Pattern request, Fault fault) {}

    private static final Pattern LENGTH = Pattern.compile("(?im)^content-length: (\\d+)");
    private static final Pattern CHUNKED = Pattern.compile("(?im)^transfer-encoding: chunked");

    private final URI server;
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Deque<Planned> planned = new ConcurrentLinkedDeque<>();
    private volatile boolean down;

    FaultyProxy(URI server) throws IOException {
        this.server = server;
        daemon(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                daemon(() -> serve(client));
            }
        });
    }

    /** The same URL, through the proxy. */
    String inFrontOf(String url) {
        return url.replace(server.toString(), "http://127.0.0.1:" + listener.getLocalPort());
    }

    /** The next requests whose first line has the pattern get these faults. */
    void plan(String request, Fault... faults) {
        for (Fault fault : faults) {
            planned.add(new Planned(Pattern.compile(request), fault));
        }
    }

    boolean hasFaultsLeft() {
        return !planned.isEmpty();
    }

    void setDown(boolean down) {
        this.down = down;
    }

    private void serve(Socket client) throws IOException {
        try (client) {
            InputStream input = new BufferedInputStream(client.getInputStream());
            String head = readThrough("\r\n\r\n", input);
            byte[] body = input.readNBytes(contentLength(head));
            OutputStream output = client.getOutputStream();
            switch (down ? Fault.SLOW_DOWN : take(head.substring(0, head.indexOf("\r\n")))) {
                case NONE -> output.write(forward(head, body));
                case SLOW_DOWN -> output.write(error("503 Slow Down", "SlowDown"));
                case ERROR_IN_BODY -> output.write(error("200 OK", "InternalError"));
                case SILENCE -> input.readAllBytes();
                case LOST_REPLY -> forward(head, body);
                case CUT_SHORT -> {
                    byte[] answer = forward(head, body);
                    output.write(answer, 0, answer.length / 2);
                }
            }
        }
    }

    private synchronized Fault take(String line) {
        Planned next = planned.peek();
        return next != null && next.request().matcher(line).find()
                ? planned.remove().fault()
                : Fault.NONE;
    }

    /** SeaweedFS does not always close a connection when asked to, so the answer itself must say where it ends. */
    private byte[] forward(String head, byte[] body) throws IOException {
        try (Socket socket = new Socket(server.getHost(), server.getPort())) {
            String closing = head.replaceAll("(?im)^connection:.*\r\n", "").strip() + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(closing.getBytes(ISO_8859_1));
            socket.getOutputStream().write(body);
            InputStream input = new BufferedInputStream(socket.getInputStream());
            String answer = readThrough("\r\n\r\n", input);
            if (!head.startsWith("HEAD ")) {
                answer += CHUNKED.matcher(answer).find()
                        ? readThrough("0\r\n\r\n", input)
                        : new String(input.readNBytes(contentLength(answer)), ISO_8859_1);
            }
            return answer.getBytes(ISO_8859_1);
        }
    }

    private static String readThrough(String end, InputStream input) throws IOException {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(end, text.length() - end.length()) < 0) {
            int next = input.read();
            if (next < 0) {
                throw new EOFException();
            }
            text.append((char) next);
        }
        return text.toString();
    }

    private static int contentLength(String head) {
        Matcher length = LENGTH.matcher(head);
        return length.find() ? Integer.parseInt(length.group(1)) : 0;
    }

    private static byte[] error(String status, String code) {
        String body = "<Error><Code>" + code + "</Code><Message>Try again</Message></Error>";
        return "HTTP/1.1 %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
                .formatted(status, body.length(), body)
                .getBytes(ISO_8859_1);
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void daemon(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException e) {
                // The client has gone, or the proxy was closed.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
