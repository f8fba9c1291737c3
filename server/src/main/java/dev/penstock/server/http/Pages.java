package dev.penstock.server.http;

import java.util.Optional;

/** What the server shows besides statements' results. */
@FunctionalInterface
public interface Pages {
    /** The page at {@code /} is for browsers alone. */
    Optional<Page> find(String path);

    default Pages or(Pages others) {
        return path -> find(path).or(() -> others.find(path));
    }
}
