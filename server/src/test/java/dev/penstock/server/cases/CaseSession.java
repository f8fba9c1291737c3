package dev.penstock.server.cases;

import dev.penstock.server.testing.Answer;
import dev.penstock.server.testing.Sql;
import java.io.IOException;

/** The session in which a case's statements run, over one protocol. */
interface CaseSession extends AutoCloseable {
    String DEFAULT_FORMAT = "TabSeparatedWithNamesAndTypes";

    Answer post(String statement) throws IOException;

    Answer insert(String statement, byte[] data) throws IOException;

    @Override
    default void close() throws IOException {}

    static CaseSession overHttp(Sql server, String id) {
        Sql session = server.with("database", id)
                .with("session_id", id)
                .with("session_timeout", "600")
                .with("default_format", DEFAULT_FORMAT);
        return new CaseSession() {
            @Override
            public Answer post(String statement) {
                return session.post(statement);
            }

            @Override
            public Answer insert(String statement, byte[] data) {
                return session.with("query", statement).post(data);
            }
        };
    }
}
