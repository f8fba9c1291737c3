package dev.penstock.benchmarks.rig;

import java.net.URI;

/** Penstock or ClickHouse, running in a process of its own. */
public final class Server extends Endpoint implements AutoCloseable {
    private final Child process;

    Server(String name, Child process, URI url) {
        super(name, url);
        this.process = process;
    }

    public Child process() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }
}
