package dev.penstock.internal.table.dictionary;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.Host;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** {@code SOURCE(CLICKHOUSE(...))}: a table of this node, or a query over its tables. */
record LocalDictionarySource(TableName name, DictionaryDefinition definition) {
    /** ClickHouse's ports for its own protocol and for HTTP, each with and without TLS. */
    private static final Set<String> USUAL_PORTS = Set.of("9000", "9440", "8123", "8443");

    /** Refuses a source on another server. The password is not checked: naming another user takes a privilege instead. */
    void check(QueryContext context) {
        DictionaryClause source = definition.source();
        source.requireOnly(
                "HOST",
                "PORT",
                "USER",
                "PASSWORD",
                "SECURE",
                "QUOTA_KEY",
                "DB",
                "DATABASE",
                "TABLE",
                "WHERE",
                "QUERY",
                "INVALIDATE_QUERY");
        Host.Profile profile = context.snapshot().host().profile();
        String host = source.get("HOST").orElse("localhost");
        String port = source.get("PORT").orElse("9000");
        if (!(USUAL_PORTS.contains(port) || port.equals(String.valueOf(profile.httpPort())))
                || !(host.equals(profile.hostName()) || isThisMachine(host))) {
            throw new PenstockException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "A CLICKHOUSE source on another server is not supported. Leave out HOST and PORT to read this server, or use an HTTP source");
        }
        query();
        source.get("INVALIDATE_QUERY").ifPresent(text -> select(text, "INVALIDATE_QUERY"));
    }

    private static boolean isThisMachine(String host) {
        try {
            InetAddress address = InetAddress.getByName(host);
            return address.isLoopbackAddress()
                    || address.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (IOException e) {
            return false;
        }
    }

    /** The first table that it reads. */
    Optional<TableName> table() {
        return query().firstTable().map(table -> table.in(name.requireDatabase()));
    }

    /** The query whose result changes whenever the source does. */
    Optional<Plan> planInvalidation(AnalysisContext context) {
        return definition
                .source()
                .get("INVALIDATE_QUERY")
                .map(text -> Analyzer.query(select(text, "INVALIDATE_QUERY"), context));
    }

    Query query() {
        DictionaryClause source = definition.source();
        Optional<String> table = source.get("TABLE");
        Optional<String> text = source.get("QUERY");
        Optional<String> where = source.get("WHERE");
        if (table.isPresent() && text.isEmpty()) {
            String database = source.get("DB")
                    .or(() -> source.get("DATABASE"))
                    .filter(given -> !given.isEmpty())
                    .orElse(null);
            return Query.Select.of(
                    definition.columns().stream()
                            .map(column -> item(column.name()))
                            .toList(),
                    new NamedSource(new TableName(database, table.get()), null, false, SourcePosition.NOWHERE),
                    where.map(condition -> Parser.expression(Bytes.of(condition), Map.of()))
                            .orElse(null));
        }
        if (table.isPresent() || text.isEmpty() || where.isPresent()) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "A dictionary's source takes either TABLE, with an optional WHERE, or QUERY");
        }
        return select(text.get(), "QUERY");
    }

    /** As in ClickHouse, an EXPRESSION that is a string holds the text of the expression. */
    private Expression item(String column) {
        Expression expression = definition.optionsOf(column).expression();
        if (expression == null) {
            return new Identifier(List.of(column), SourcePosition.NOWHERE);
        }
        return new Expression.Aliased(
                expression instanceof Expression.Literal literal && literal.value() instanceof Bytes text
                        ? Parser.expression(text, Map.of())
                        : expression,
                column,
                SourcePosition.NOWHERE);
    }

    private static Query select(String text, String parameter) {
        if (Parser.statement(text).statement() instanceof SelectStatement select) {
            return select.query();
        }
        throw new PenstockException(
                ErrorCode.INCORRECT_QUERY, "The " + parameter + " of a dictionary must be a SELECT");
    }
}
