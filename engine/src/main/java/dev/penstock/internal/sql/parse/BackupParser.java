package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Map;

/** Reads BACKUP and RESTORE, after their first word. */
final class BackupParser {
    private static final String STRUCTURE_ONLY = "structure_only";
    private static final List<String> OTHER_SUBJECTS =
            List.of("TABLE", "TEMPORARY TABLE", "DICTIONARY", "VIEW", "ALL", "NAMED COLLECTION");

    private final TokenStream tokens;
    private final QueryParser queries;
    private final String verb;
    private final boolean restores;

    BackupParser(TokenStream tokens, QueryParser queries, String verb) {
        this.tokens = tokens;
        this.queries = queries;
        this.verb = verb;
        this.restores = verb.equals("RESTORE");
    }

    Statement parse() {
        OTHER_SUBJECTS.forEach(subject -> refuse(subject, subject, "Name one whole DATABASE"));
        tokens.expect("DATABASE");
        String database = tokens.name();
        String target = restores && tokens.accept("AS") ? tokens.name() : database;
        refuse("AS", "with AS", "Give the new name to RESTORE");
        List<String> exceptTables =
                restores && tokens.acceptAny("EXCEPT TABLES", "EXCEPT TABLE") ? tables(database) : List.of();
        refuse("EXCEPT", "with EXCEPT", "Name one whole DATABASE");
        refuse(",", "of several things", "Name one whole DATABASE");
        refuse("ON CLUSTER", "ON CLUSTER", "Run it on one replica");
        tokens.expect(restores ? "FROM" : "TO");
        String name = name();
        boolean structureOnly = structureOnly();
        refuse("ASYNC", "with ASYNC", "Leave that word out");
        tokens.accept("SYNC");
        return restores
                ? new Statement.Restore(database, target, exceptTables, name, structureOnly)
                : new Statement.Backup(database, name);
    }

    private List<String> tables(String database) {
        return tokens.commaSeparated(() -> {
            SourcePosition place = tokens.place();
            TableName table = tokens.tableName().in(database);
            if (!database.equals(table.database())) {
                throw place.error(BAD_ARGUMENTS, table + " is not in the database " + SqlQuoting.name(database));
            }
            return table.table();
        });
    }

    private String name() {
        if (tokens.accept("Disk (")) {
            SourcePosition place = tokens.place();
            if (!tokens.string().equals("backups")) {
                throw place.error(BAD_ARGUMENTS, "The only disk is 'backups', which is the config's backup_dir");
            }
            tokens.expect(",");
        } else if (!tokens.accept("File (")) {
            throw tokens.peek().isName() && !tokens.at("File") && !tokens.at("Disk")
                    ? refusal("with the backup engine " + tokens.peek().text(), "Use File('name')")
                    : tokens.expected("File('name')");
        }
        String name = tokens.string();
        tokens.expect(")");
        return name;
    }

    private boolean structureOnly() {
        refuse("SETTINGS base_backup", "with base_backup", "Every backup is whole");
        SourcePosition place = tokens.place();
        Map<String, String> settings = queries.settings().texts();
        for (String setting : settings.keySet()) {
            if (!restores || !setting.equals(STRUCTURE_ONLY)) {
                throw new PenstockException(
                        NOT_IMPLEMENTED,
                        "The setting " + SqlQuoting.name(setting) + " of " + verb + " is not supported. Leave it out");
            }
        }
        return switch (settings.getOrDefault(STRUCTURE_ONLY, "0")) {
            case "0", "false" -> false;
            case "1", "true" -> true;
            default -> throw place.error(BAD_ARGUMENTS, STRUCTURE_ONLY + " is 0 or 1");
        };
    }

    private void refuse(String phrase, String feature, String advice) {
        if (tokens.at(phrase)) {
            throw refusal(feature, advice);
        }
    }

    private PenstockException refusal(String feature, String advice) {
        return new PenstockException(NOT_IMPLEMENTED, verb + " " + feature + " is not supported. " + advice);
    }
}
