package dev.penstock.server.http;

import dev.penstock.internal.statement.Reply;
import dev.penstock.internal.statement.Request;
import dev.penstock.internal.statement.Session;
import java.io.IOException;

/** What runs the statements that arrive: {@code Engine::execute}. */
@FunctionalInterface
public interface StatementRunner {
    void execute(Session session, Request request, Reply reply) throws IOException;
}
