package dev.penstock.internal.print;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.NamedArgument;
import dev.penstock.internal.syntax.SettingsClause;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Definitions and statements as users see them, with {@code [HIDDEN]} in place of credentials. The catalog stores the real ones. */
public final class Secrets {
    public static final String HIDDEN = "[HIDDEN]";

    private static final Pattern SECRET_NAME = Pattern.compile("(password|secret|key[._]pem)$");
    private static final Pattern URL_CREDENTIALS = Pattern.compile("(?is)^(https?://)?.*@");

    private Secrets() {}

    /** Any text that was sent as SQL, even if it is cut short or does not parse. This errs on the side of hiding. */
    public static String hideIn(String statementText) {
        return new SecretScanner(statementText).scan();
    }

    static SettingsClause hide(SettingsClause settings) {
        Map<String, Literal> values = new LinkedHashMap<>(settings.values());
        values.replaceAll(Secrets::hide);
        return new SettingsClause(values);
    }

    static EngineClause hide(EngineClause engine) {
        return engine.withSettings(hide(engine.settings()))
                .withArguments(
                        engine.arguments().stream().map(Secrets::hideArgument).toList());
    }

    private static Expression hideArgument(Expression argument) {
        return NamedArgument.of(argument)
                .<Expression>map(named -> Invocation.of(
                        "equals",
                        argument.place(),
                        named.name(),
                        hide(named.name().dotted(), named.value())))
                .orElse(argument);
    }

    private static Literal hide(String name, Literal value) {
        if (SECRET_NAME.matcher(name).find()) {
            return new Literal(Bytes.of(HIDDEN), value.place());
        }
        return name.equals(FormatSettings.REGISTRY_URL.name()) ? withoutCredentials(value) : value;
    }

    private static Literal withoutCredentials(Literal url) {
        return new Literal(Bytes.of(withoutCredentials(String.valueOf(url.value()))), url.place());
    }

    public static String withoutCredentials(String url) {
        return URL_CREDENTIALS.matcher(url).replaceFirst("$1" + HIDDEN + "@");
    }
}
