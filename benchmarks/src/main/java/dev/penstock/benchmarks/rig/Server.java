package dev.penstock.benchmarks.rig;

import java.io.IOException;
import java.net.URI;

/** Penstock or ClickHouse, running in a process of its own. */
public final class Server extends Endpoint implements AutoCloseable {
    private final Child process;

    Server(String name, Child process, URI url) {
        super(name, url);
        this.process = process;
    }

    /** Where a Penstock speaks the native protocol. */
    public URI tcpAddress() throws IOException, InterruptedException {
        return URI.create(process.awaitOutput("(tcp://\\S+) "));
    }

    public Child process() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }
}
