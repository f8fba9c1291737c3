package dev.penstock.internal.print;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.syntax.Definition;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.SettingsClause;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Definitions as users see them, with {@code [HIDDEN]} in place of credentials. The catalog stores the real ones. */
public final class Secrets {
    private static final String HIDDEN = "[HIDDEN]";
    private static final Pattern URL_CREDENTIALS = Pattern.compile("(?is)^(https?://)?.*@");

    private Secrets() {}

    public static Definition hide(Definition definition) {
        return definition instanceof TableDefinition table ? table.withEngine(hide(table.engine())) : definition;
    }

    public static EngineClause hide(EngineClause engine) {
        Map<String, Literal> values = new LinkedHashMap<>(engine.settings().values());
        values.computeIfPresent(FormatSettings.REGISTRY_URL.name(), (name, url) -> withoutCredentials(url));
        return engine.withSettings(new SettingsClause(values));
    }

    private static Literal withoutCredentials(Literal url) {
        Matcher credentials = URL_CREDENTIALS.matcher(String.valueOf(url.value()));
        return credentials.find()
                ? new Literal(Bytes.of(credentials.replaceFirst("$1" + HIDDEN + "@")), url.place())
                : url;
    }
}
