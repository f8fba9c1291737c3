package dev.penstock.server.http;

import dev.penstock.spi.User;
import java.util.Optional;

/** Finds the response for a path that runs no statement, such as /metrics or the console. */
@FunctionalInterface
public interface PageProvider {
    /** The router asks for {@code /} only when the client is a browser. A page that the user may not see is an error. */
    Optional<TextResponse> find(String path, User user);

    default PageProvider or(PageProvider others) {
        return (path, user) -> find(path, user).or(() -> others.find(path, user));
    }
}
