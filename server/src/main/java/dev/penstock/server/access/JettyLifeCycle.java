package dev.penstock.server.access;

import java.io.IOException;
import org.eclipse.jetty.util.component.LifeCycle;
import org.slf4j.LoggerFactory;

/** Starts and stops Jetty's servers and clients, which throw plain Exception. The name begins any message. */
public final class JettyLifeCycle {
    private JettyLifeCycle() {}

    public static void start(LifeCycle component, String name) throws IOException {
        try {
            component.start();
        } catch (Exception e) {
            throw new IOException(name + " did not start: " + e.getMessage(), e);
        }
    }

    public static void stop(LifeCycle component, String name) {
        try {
            component.stop();
        } catch (Exception e) {
            LoggerFactory.getLogger(JettyLifeCycle.class).warn("{} did not stop cleanly", name, e);
        }
    }
}
