package dev.penstock.internal.parse;

import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.Statement.DropReplica;
import dev.penstock.internal.syntax.Statement.Needless;
import dev.penstock.internal.syntax.Statement.ReloadDictionaries;
import dev.penstock.internal.syntax.Statement.SetStopped;
import dev.penstock.internal.syntax.Statement.SwitchMerges;
import dev.penstock.internal.syntax.Statement.SyncKafka;
import dev.penstock.internal.syntax.Statement.SyncReplica;
import dev.penstock.internal.syntax.TableName;
import java.util.List;

/** Reads what follows SYSTEM. */
final class SystemParser {
    private final Tokens tokens;

    SystemParser(Tokens tokens) {
        this.tokens = tokens;
    }

    Statement system() {
        Statement statement = command();
        tokens.acceptCluster();
        return statement;
    }

    private Statement command() {
        if (tokens.accept("SYNC KAFKA")) {
            return new SyncKafka(table());
        }
        if (tokens.acceptAny("SYNC REPLICA", "RESTART REPLICA")) {
            TableName table = table();
            tokens.acceptAny("STRICT", "LIGHTWEIGHT", "PULL");
            return new SyncReplica(table);
        }
        if (tokens.accept("DROP REPLICA")) {
            return dropReplica();
        }
        if (tokens.accept("FLUSH DISTRIBUTED")) {
            table();
            return new Needless();
        }
        if (tokens.acceptAny(
                "FLUSH LOGS",
                "FLUSH ASYNC INSERT QUEUE",
                "DROP MARK CACHE",
                "DROP UNCOMPRESSED CACHE",
                "DROP QUERY CACHE",
                "DROP FILESYSTEM CACHE")) {
            return new Needless();
        }
        if (tokens.accept("RELOAD DICTIONARIES")) {
            return new ReloadDictionaries(null);
        }
        if (tokens.accept("RELOAD DICTIONARY")) {
            tokens.acceptCluster();
            return new ReloadDictionaries(
                    tokens.peek().isName() ? tokens.tableName() : TableName.ofDotted(tokens.string()));
        }
        if (tokens.at("STOP") || tokens.at("START")) {
            return switching(tokens.next().is("STOP"));
        }
        throw tokens.peek().isName()
                ? tokens.unsupported("SYSTEM " + tokens.peek().text())
                : tokens.expected("STOP, START or SYNC KAFKA");
    }

    private Statement switching(boolean stopped) {
        for (String subject :
                List.of("ALL", "FETCHES", "REPLICATED SENDS", "REPLICATION QUEUES", "DISTRIBUTED SENDS")) {
            if (tokens.at(subject)) {
                throw tokens.unsupported((stopped ? "STOP " : "START ") + subject);
            }
        }
        boolean ttlOnly = tokens.accept("TTL MERGES");
        if (ttlOnly || tokens.accept("MERGES")) {
            tokens.acceptCluster();
            tokens.refuse("ON VOLUME");
            return new SwitchMerges(tokens.peek().isName() ? tokens.tableName() : null, ttlOnly, stopped);
        }
        return new SetStopped(table(), stopped);
    }

    private Statement dropReplica() {
        String name = tokens.string();
        String shard = tokens.accept("FROM SHARD") ? tokens.string() : null;
        return new DropReplica(
                name,
                tokens.accept("FROM TABLE") ? tokens.tableName() : null,
                tokens.accept("FROM DATABASE") ? tokens.name() : null,
                tokens.accept("FROM ZKPATH") ? tokens.string() : null,
                shard);
    }

    private TableName table() {
        tokens.acceptCluster();
        return tokens.tableName();
    }
}
