package dev.penstock.server.tcp;

import dev.penstock.server.access.TlsFiles;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLSocket;

/** A client's socket, with or without TLS. It notes when bytes last moved, since a blocking write has no timeout of its own. */
final class ClientSocket implements AutoCloseable {
    private static final int INPUT_BUFFER_BYTES = 16 << 10;

    /** A slow client that takes this much shows that it is still there. */
    private static final int WRITTEN_PIECE_BYTES = 128 << 10;

    private final Socket network;
    private final Socket socket;
    private final InputStream input;
    private final OutputStream output;
    private volatile long lastMovedNanos = System.nanoTime();
    private volatile boolean isWriting;

    /** It does not block: TLS shakes hands at the first read. */
    ClientSocket(Socket network, Optional<TlsFiles.SocketLayer> tls) throws IOException {
        this.network = network;
        network.setTcpNoDelay(true);
        network.setKeepAlive(true);
        socket = tls.isPresent() ? tls.get().over(network) : network;
        input = new BufferedInputStream(new WatchedInput(socket.getInputStream()), INPUT_BUFFER_BYTES);
        output = new WatchedOutput(socket.getOutputStream());
    }

    /** Buffered, and supports {@code mark}. */
    InputStream input() {
        return input;
    }

    OutputStream output() {
        return output;
    }

    InetSocketAddress address() {
        return (InetSocketAddress) network.getRemoteSocketAddress();
    }

    boolean isSecure() {
        return socket instanceof SSLSocket;
    }

    boolean isWriting() {
        return isWriting;
    }

    Duration silence() {
        return Duration.ofNanos(System.nanoTime() - lastMovedNanos);
    }

    /** Waits until the client has closed too. Closing on unread bytes would reset the connection, and lose the last packet. */
    void finish() throws IOException {
        socket.shutdownOutput();
        input.transferTo(OutputStream.nullOutputStream());
    }

    /** Fails any read or write that is waiting. It goes round TLS, whose own close would wait for the write. */
    @Override
    public void close() {
        try {
            network.close();
        } catch (IOException e) {
            // The socket is released in any case.
        }
    }

    private final class WatchedInput extends FilterInputStream {
        WatchedInput(InputStream source) {
            super(source);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = in.read(target, offset, length);
            lastMovedNanos = System.nanoTime();
            return count;
        }
    }

    private final class WatchedOutput extends FilterOutputStream {
        WatchedOutput(OutputStream target) {
            super(target);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            lastMovedNanos = System.nanoTime();
            isWriting = true;
            try {
                for (int done = 0; done < length; done += WRITTEN_PIECE_BYTES) {
                    out.write(bytes, offset + done, Math.min(WRITTEN_PIECE_BYTES, length - done));
                    lastMovedNanos = System.nanoTime();
                }
            } finally {
                isWriting = false;
            }
        }
    }
}
