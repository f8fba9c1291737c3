package dev.penstock.server.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.util.IO;

/** A TCP relay on loopback that can be cut. While it is, bytes go nowhere and nobody is told. */
final class Wire implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final int targetPort;
    private volatile boolean cut;

    Wire(int targetPort) throws IOException {
        this.targetPort = targetPort;
        inBackground(this::accept);
    }

    String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    void cut() {
        cut = true;
    }

    /** The connections that have lost bytes are ended. */
    void mend() {
        sockets.forEach(IO::close);
        sockets.clear();
        cut = false;
    }

    private void accept() {
        while (!listener.isClosed()) {
            Socket caller = null;
            try {
                caller = listener.accept();
                connect(caller, new Socket(InetAddress.getLoopbackAddress(), targetPort));
            } catch (IOException e) {
                IO.close(caller);
            }
        }
    }

    private void connect(Socket caller, Socket target) throws IOException {
        for (Socket socket : List.of(caller, target)) {
            socket.setTcpNoDelay(true);
            sockets.add(socket);
        }
        inBackground(() -> relay(caller, target));
        inBackground(() -> relay(target, caller));
    }

    private void relay(Socket from, Socket to) {
        byte[] buffer = new byte[64 << 10];
        try {
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                if (!cut) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException ended) {
            // The other side learns of it below.
        }
        if (!cut) {
            List.of(from, to).forEach(IO::close);
            List.of(from, to).forEach(sockets::remove);
        }
    }

    private static void inBackground(Runnable work) {
        Thread thread = new Thread(work, "wire");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        mend();
    }
}
