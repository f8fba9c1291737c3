package dev.penstock.server.http;

import java.util.Optional;

/** Finds the response for a path that runs no statement, such as /metrics or the console. */
@FunctionalInterface
public interface PageProvider {
    /** The router asks for {@code /} only when the client is a browser. */
    Optional<Page> find(String path);

    default PageProvider or(PageProvider others) {
        return path -> find(path).or(() -> others.find(path));
    }
}
