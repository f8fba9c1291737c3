package dev.penstock.internal.command.statement;

import static dev.penstock.spi.ErrorCode.READONLY;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.access.EffectiveProfile;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.StatementRequest;
import dev.penstock.spi.User;
import java.util.Map;
import java.util.function.BiPredicate;

/** Refuses what a read-only user, request or session may not do. */
final class ReadOnlyChecks {
    private ReadOnlyChecks() {}

    static boolean changesTables(Statement statement) {
        return !(statement instanceof Statement.ReadStatement
                || statement instanceof Statement.SetSettings
                || statement instanceof Statement.SetRole
                || statement instanceof Statement.Use);
    }

    /**
     * @param session the settings that earlier statements left
     * @param given those with the request's
     * @param own what the statement itself sets
     */
    static void require(
            StatementRequest request,
            Statement statement,
            Settings session,
            Settings given,
            SettingsClause own,
            EffectiveProfile profile) {
        Settings changed =
                statement instanceof Statement.SetSettings set ? set.applyTo(given) : given.with(own.texts());
        long level = given.get(QuerySettings.READ_ONLY);
        long changedLevel = changed.get(QuerySettings.READ_ONLY);
        if (loosens(session.get(QuerySettings.READ_ONLY), level) || loosens(level, changedLevel)) {
            throw refusal("The setting readonly cannot be loosened once it is set. Use another session");
        }
        BiPredicate<String, String> isForbidden = (name, value) -> !profile.allowsWhenReadOnly(name, value);
        boolean setsForbidden = statement instanceof Statement.SetSettings set
                ? !set.defaults().isEmpty() || hasAny(set.settings().texts(), isForbidden)
                : hasAny(own.texts(), isForbidden);
        if ((level == 1 && setsForbidden)
                || (session.get(QuerySettings.READ_ONLY) == 1
                        && hasAny(request.settings(), isForbidden.and((name, value) -> !isAlwaysAllowed(name))))) {
            throw refusal("Settings cannot be changed with readonly = 1. Use readonly = 2");
        }
        User user = request.caller().user();
        if (user.readOnly() && !changed.get(FormatSettings.REGISTRY_URL).isEmpty()) {
            throw refusal("User %s is read-only, and cannot set %s, since the server would call it"
                    .formatted(SqlQuoting.name(user.name()), FormatSettings.REGISTRY_URL.name()));
        }
        if (request.readOnly() && statement instanceof Statement.KillQuery) {
            throw refusal("This request is read-only, as every GET is. Use POST for KILL");
        }
        if (!changesTables(statement)) {
            return;
        }
        if (user.readOnly()) {
            throw refusal("User " + SqlQuoting.name(user.name()) + " is read-only. Connect as one with full access");
        }
        if (request.readOnly()) {
            throw refusal(
                    "This request is read-only, as every GET is. Use POST for a statement that changes something");
        }
        if (changedLevel > 0) {
            throw refusal("The statement changes something, which the setting readonly forbids");
        }
    }

    private static boolean hasAny(Map<String, String> settings, BiPredicate<String, String> test) {
        return settings.entrySet().stream().anyMatch(setting -> test.test(setting.getKey(), setting.getValue()));
    }

    private static boolean isAlwaysAllowed(String setting) {
        return setting.startsWith(QuerySettings.PARAMETER_PREFIX) || setting.equals(QuerySettings.READ_ONLY.name());
    }

    private static boolean loosens(long level, long next) {
        return level > 0 && (next == 0 || next > level);
    }

    private static PenstockException refusal(String text) {
        return new PenstockException(READONLY, text);
    }
}
