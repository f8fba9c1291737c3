package dev.penstock.server.request;

import dev.penstock.internal.command.statement.Reply;
import dev.penstock.internal.command.statement.Session;
import dev.penstock.spi.StatementRequest;
import java.io.IOException;

/** What runs the statements that arrive: {@code Engine::execute}. */
@FunctionalInterface
public interface StatementRunner {
    void execute(Session session, StatementRequest request, Reply reply) throws IOException;
}
