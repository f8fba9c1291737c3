package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.Statement.ControlView;
import dev.penstock.internal.sql.syntax.Statement.DropReplica;
import dev.penstock.internal.sql.syntax.Statement.NoOp;
import dev.penstock.internal.sql.syntax.Statement.ReloadDictionaries;
import dev.penstock.internal.sql.syntax.Statement.SeekKafka;
import dev.penstock.internal.sql.syntax.Statement.SetStopped;
import dev.penstock.internal.sql.syntax.Statement.SwitchMerges;
import dev.penstock.internal.sql.syntax.Statement.SyncKafka;
import dev.penstock.internal.sql.syntax.Statement.SyncReplica;
import dev.penstock.internal.sql.syntax.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** Reads what follows SYSTEM. */
final class SystemParser {
    private final TokenStream tokens;
    private final ExpressionParser expressions;

    SystemParser(TokenStream tokens, ExpressionParser expressions) {
        this.tokens = tokens;
        this.expressions = expressions;
    }

    Statement system() {
        if (tokens.accept("SEEK KAFKA")) {
            return seek(sharedTable());
        }
        for (ControlView.Verb verb : List.of(ControlView.Verb.REFRESH, ControlView.Verb.WAIT)) {
            if (tokens.accept(verb + " VIEW")) {
                tokens.refuseAfter("SYSTEM " + verb + " VIEW ", "ON CLUSTER");
                TableName view = tokens.tableName();
                tokens.refuseAfter("SYSTEM " + verb + " VIEW ", "ON CLUSTER");
                return new ControlView(verb, view);
            }
        }
        if (tokens.accept("REBUILD TABLE")) {
            TableName table = sharedTable();
            Alteration.Parts partition =
                    tokens.at("PARTITION") ? AlterParser.partition(tokens, expressions) : new Alteration.Parts.All();
            return new Statement.RebuildTable(table, partition, tokens.accept("FORCE"));
        }
        if (tokens.accept("SKIP KAFKA")) {
            return new Statement.SkipKafka(sharedTable());
        }
        if (tokens.at("SKIP OUTBOX") || tokens.at("RESEND OUTBOX")) {
            boolean skips = tokens.next().is("SKIP");
            tokens.expect("OUTBOX");
            return new Statement.ResolveOutbox(tokens.string(), skips);
        }
        if (tokens.accept("REPLAY DEAD LETTERS")) {
            return new Statement.ReplayDeadLetters(sharedTable(), expressions.optionalAfter("WHERE"));
        }
        if (tokens.accept("DISCARD DEAD LETTERS")) {
            return new Statement.DiscardDeadLetters(expressions.after("WHERE"));
        }
        Statement statement = command();
        tokens.acceptCluster();
        return statement;
    }

    private Statement command() {
        if (tokens.accept("CANCEL VIEW")) {
            return new ControlView(ControlView.Verb.CANCEL, table());
        }
        if (tokens.accept("SYNC KAFKA")) {
            return new SyncKafka(table());
        }
        if (tokens.acceptAny("SYNC REPLICA", "RESTART REPLICA")) {
            TableName table = table();
            tokens.refuse("IF EXISTS");
            tokens.acceptAny("STRICT", "LIGHTWEIGHT", "PULL");
            return new SyncReplica(table);
        }
        if (tokens.accept("DROP REPLICA")) {
            return dropReplica();
        }
        if (tokens.accept("FLUSH DISTRIBUTED")) {
            table();
            return new NoOp();
        }
        boolean flushesLogs = tokens.accept("FLUSH LOGS");
        if (flushesLogs || tokens.accept("FLUSH ASYNC INSERT QUEUE")) {
            tokens.acceptCluster();
            if (tokens.peek().isName()
                    && Stream.of("ON CLUSTER", "SETTINGS", "FORMAT").noneMatch(tokens::at)) {
                tokens.commaSeparated(tokens::tableName);
            }
            return flushesLogs ? new Statement.FlushLogs() : new NoOp();
        }
        if (tokens.accept("DROP QUERY CACHE TAG")) {
            tokens.string();
            return new NoOp();
        }
        if (tokens.acceptAny("DROP MARK CACHE", "DROP UNCOMPRESSED CACHE", "DROP QUERY CACHE")) {
            return new NoOp();
        }
        if (tokens.accept("DROP FILESYSTEM CACHE")) {
            return new Statement.DropFilesystemCache();
        }
        if (tokens.accept("DROP FORMAT SCHEMA CACHE")) {
            return new Statement.DropSchemaCache();
        }
        if (tokens.accept("RELOAD DICTIONARIES")) {
            return new ReloadDictionaries(null);
        }
        if (tokens.accept("RELOAD DICTIONARY")) {
            tokens.acceptCluster();
            return new ReloadDictionaries(
                    tokens.peek().isName() ? tokens.tableName() : TableName.ofDotted(tokens.string()));
        }
        if (tokens.at("STOP") || tokens.at("PAUSE") || tokens.at("START")) {
            return switching(!tokens.next().is("START"));
        }
        throw tokens.unknownAfter("SYSTEM", "STOP, START or SYNC KAFKA");
    }

    private Statement switching(boolean stopped) {
        tokens.refuseAfter(
                stopped ? "STOP " : "START ",
                "ALL",
                "FETCHES",
                "REPLICATED SENDS",
                "REPLICATED VIEW",
                "REPLICATION QUEUES",
                "DISTRIBUTED SENDS");
        if (tokens.peek(1).isName() && tokens.accept("VIEW")) {
            return new ControlView(stopped ? ControlView.Verb.STOP : ControlView.Verb.START, table());
        }
        for (SwitchMerges.Work work : SwitchMerges.Work.values()) {
            if (tokens.accept(work.name().replace('_', ' '))) {
                tokens.acceptCluster();
                tokens.refuse("ON VOLUME");
                return new SwitchMerges(tokens.peek().isName() ? tokens.tableName() : null, work, stopped);
            }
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

    private Statement seek(TableName table) {
        String topic = tokens.accept("TOPIC") ? tokens.string() : null;
        Integer partition = tokens.accept("PARTITION") ? tokens.integer() : null;
        tokens.expect("TO");
        SeekKafka.Target target = tokens.acceptOneOf(SeekKafka.Target.values())
                .orElseThrow(() -> tokens.expected("EARLIEST, LATEST, OFFSET or TIMESTAMP"));
        SourcePosition place = tokens.place();
        Expression value = switch (target) {
            case EARLIEST, LATEST -> null;
            case OFFSET ->
                FunctionCall.of("accurateCast", place, expressions.expression(), LiteralParser.string("Int64", place));
            case TIMESTAMP ->
                FunctionCall.of(
                        "parseDateTime64BestEffort",
                        place,
                        LiteralParser.string(tokens.string(), place),
                        new Literal(BigInteger.valueOf(3), place));
        };
        return new SeekKafka(table, topic, partition, target, value);
    }

    /**
     * Reads the table of a statement that must run once for the cluster. Positions and dead letters are shared, so
     * running it on each node would repeat rows.
     */
    private TableName sharedTable() {
        TableName table = tokens.at("ON CLUSTER") ? null : tokens.tableName();
        if (table == null || tokens.at("ON CLUSTER")) {
            throw tokens.place()
                    .error(NOT_IMPLEMENTED, "This statement acts on the whole cluster by itself. Leave out ON CLUSTER");
        }
        return table;
    }

    private TableName table() {
        tokens.acceptCluster();
        return tokens.tableName();
    }
}
