package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.ACCESS_DENIED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.ParsedStatement;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.query.QueryContext;
import java.util.regex.Pattern;

/** A cluster without a secret can seal nothing, and its znodes are open to all. So it takes no new secret from SQL. */
final class UnsealedSecrets {
    /** A CLICKHOUSE source keeps no password, but the task of ON CLUSTER has the statement as it was written. */
    private static final Pattern DICTIONARY_PASSWORD = Pattern.compile("(?i)\\bPASSWORD\\s*+'[^']");

    private UnsealedSecrets() {}

    static void refuse(ParsedStatement parsed, byte[] text, QueryContext context) {
        Statement statement = parsed.statement();
        if (!context.snapshot().host().profile().protectsSecrets()
                && (storesSecret(statement) || (parsed.cluster() != null && taskHasSecret(statement, text, context)))) {
            throw new PenstockException(
                    ACCESS_DENIED,
                    "This statement would put a secret into ZooKeeper in the clear, since the cluster has no PENSTOCK_CLUSTER_SECRET to seal it with."
                            + " Give the cluster one with penstock change-secret, or put the credentials in the server's config");
        }
    }

    private static boolean storesSecret(Statement statement) {
        if (statement instanceof Statement.CreateTogether together) {
            return together.creates().stream().anyMatch(UnsealedSecrets::storesSecret);
        }
        if (statement instanceof Statement.Create create) {
            Definition definition = create.definition();
            return (definition instanceof Definition.TableDefinition table && SecretMasking.areIn(table.engine()))
                    || (definition instanceof Definition.DictionaryDefinition
                            && SecretMasking.areIn(create.name(), definition))
                    || (definition instanceof Definition.ViewDefinition view
                            && (SecretMasking.areIn(view.query())
                                    || (view.engine() != null && SecretMasking.areIn(view.engine()))))
                    || (definition instanceof Definition.PlainViewDefinition plain
                            && SecretMasking.areIn(plain.query()));
        }
        if (statement instanceof Statement.Alter alter) {
            return alter.commands().stream()
                    .anyMatch(command -> (command instanceof Alteration.ModifySettings modify
                                    && SecretMasking.areIn(modify.settings()))
                            || (command instanceof Alteration.ModifyQuery change
                                    && SecretMasking.areIn(change.query())));
        }
        return statement instanceof Statement.ChangeCollection change
                && SecretMasking.areIn(change.values().texts());
    }

    private static boolean taskHasSecret(Statement statement, byte[] text, QueryContext context) {
        return SecretMasking.areIn(context.settings().texts())
                || (statement instanceof Statement.Create filled
                        && filled.origin() instanceof FromSource.QuerySource source
                        && (SecretMasking.areIn(source.query()) || SecretMasking.mayBeInAliases(source.query())))
                || (statement instanceof Statement.Create create
                        && create.definition() instanceof Definition.DictionaryDefinition
                        && DICTIONARY_PASSWORD
                                .matcher(new String(text, ISO_8859_1))
                                .find());
    }
}
