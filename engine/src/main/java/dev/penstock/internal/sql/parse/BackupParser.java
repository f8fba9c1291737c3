package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.sql.syntax.BackupName;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads BACKUP and RESTORE, after their first word. */
final class BackupParser {
    private static final List<String> OTHER_SUBJECTS =
            List.of("TABLE", "TEMPORARY TABLE", "DICTIONARY", "VIEW", "ALL", "NAMED COLLECTION");

    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final String verb;
    private final boolean restores;
    private @Nullable BackupName base;
    private boolean structureOnly;
    private int shardInBackup;
    private int replicaInBackup;

    BackupParser(TokenStream tokens, ExpressionParser expressions, String verb) {
        this.expressions = expressions;
        this.tokens = tokens;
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
        boolean onCluster = tokens.at("ON CLUSTER");
        tokens.acceptCluster();
        tokens.expect(restores ? "FROM" : "TO");
        BackupName name = name();
        if (tokens.accept("SETTINGS")) {
            do {
                setting();
            } while (tokens.accept(","));
        }
        refuse("ASYNC", "with ASYNC", "Leave that word out");
        tokens.accept("SYNC");
        Statement.Restore.Scope scope =
                new Statement.Restore.Scope(onCluster, structureOnly, shardInBackup, replicaInBackup);
        return restores
                ? new Statement.Restore(database, target, exceptTables, name, base, scope)
                : new Statement.Backup(database, name, base);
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

    private BackupName name() {
        if (tokens.accept("S3 (")) {
            return onS3();
        }
        if (tokens.accept("Disk (")) {
            SourcePosition place = tokens.place();
            if (!tokens.string().equals("backups")) {
                throw place.error(BAD_ARGUMENTS, "The only disk is 'backups', which is the config's backup_dir");
            }
            tokens.expect(",");
        } else if (!tokens.accept("File (")) {
            throw tokens.peek().isName() && !tokens.at("File") && !tokens.at("Disk")
                    ? refusal("with the backup engine " + tokens.peek().text(), "Use File or S3")
                    : tokens.expected("File('name') or S3('url', 'key', 'secret')");
        }
        String name = tokens.string();
        tokens.expect(")");
        return new BackupName.InDirectory(name);
    }

    private BackupName onS3() {
        SourcePosition place = tokens.place();
        List<Expression> arguments = tokens.listUntil(")", expressions::expression);
        return new BackupName.OnS3(new Expression.FunctionCall("s3", List.of(), arguments, place));
    }

    private void setting() {
        String setting = tokens.name();
        tokens.expect("=");
        if (setting.equals("base_backup")) {
            base = name();
        } else if (setting.equals("use_same_s3_credentials_for_base_backup")) {
            // A base without keys of its own always gets those.
            boolean unused = flag(setting);
        } else if (restores && setting.equals("structure_only")) {
            structureOnly = flag(setting);
        } else if (restores && setting.equals("shard_num_in_backup")) {
            shardInBackup = tokens.integer();
        } else if (restores && setting.equals("replica_num_in_backup")) {
            replicaInBackup = tokens.integer();
        } else {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "The setting " + SqlQuoting.name(setting) + " of " + verb + " is not supported. Leave it out");
        }
    }

    private boolean flag(String setting) {
        SourcePosition place = tokens.place();
        return switch (LiteralParser.accept(tokens)
                .map(literal -> String.valueOf(literal.value()))
                .orElse("")) {
            case "0", "false" -> false;
            case "1", "true" -> true;
            default -> throw place.error(BAD_ARGUMENTS, setting + " is 0 or 1");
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
