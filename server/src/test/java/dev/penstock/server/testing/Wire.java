package dev.penstock.server.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.util.IO;

/** A TCP relay on loopback that can be cut. While it is, bytes go nowhere and nobody is told. */
public final class Wire implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final int targetPort;
    private volatile boolean cutsRequests;
    private volatile boolean cutsAnswers;

    public Wire(int targetPort) throws IOException {
        this.targetPort = targetPort;
        inBackground(this::accept);
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    public void cut() {
        cutsRequests = true;
        cutsAnswers = true;
    }

    /** The target still gets what its callers send. */
    public void cutAnswers() {
        cutsAnswers = true;
    }

    /** The connections that have lost bytes are ended. */
    public synchronized void mend() {
        sockets.forEach(IO::close);
        sockets.clear();
        cutsRequests = false;
        cutsAnswers = false;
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

    /** Waits for a mend that has begun, so that a caller who comes back at once gets a whole connection. */
    private synchronized void connect(Socket caller, Socket target) throws IOException {
        for (Socket socket : List.of(caller, target)) {
            socket.setTcpNoDelay(true);
            sockets.add(socket);
        }
        inBackground(() -> relay(caller, target, () -> cutsRequests));
        inBackground(() -> relay(target, caller, () -> cutsAnswers));
    }

    private void relay(Socket from, Socket to, BooleanSupplier isCut) {
        byte[] buffer = new byte[64 << 10];
        try {
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                if (!isCut.getAsBoolean()) {
                    to.getOutputStream().write(buffer, 0, count);
                }
            }
        } catch (IOException ended) {
            // The other side learns of it below.
        }
        if (!isCut.getAsBoolean()) {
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
