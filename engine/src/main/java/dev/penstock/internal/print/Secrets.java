package dev.penstock.internal.print;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.syntax.Definition;
import dev.penstock.internal.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.syntax.Expression.Literal;
import dev.penstock.internal.syntax.NamedArgument;
import dev.penstock.internal.syntax.Query;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.Statement;
import dev.penstock.internal.syntax.TableName;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Definitions and statements as users see them, with {@code [HIDDEN]} in place of credentials. The catalog stores the real ones. */
public final class Secrets {
    public static final String HIDDEN = "[HIDDEN]";

    private static final Pattern SECRET_NAME = Pattern.compile("(password|secret|key[._]pem)$");
    private static final Pattern URL_CREDENTIALS = Pattern.compile("(?is)^(https?://)?.*@");
    private static final Pattern REGISTRY_SETTING =
            Pattern.compile("(" + FormatSettings.REGISTRY_URL.name() + "\\s*+=\\s*+')([^']*+)");

    private Secrets() {}

    /** Any text that was sent as SQL, even if it is cut short or does not parse. This errs on the side of hiding. */
    public static String hideIn(String statementText) {
        return new SecretScanner(statementText).scan();
    }

    /** The definition with {@code [HIDDEN]} for each secret. Nothing else in it changes, so it can be stored and run. */
    public static Definition removeFrom(TableName name, Definition definition) {
        if (definition instanceof DictionaryDefinition dictionary) {
            Map<String, String> source = new LinkedHashMap<>(dictionary.source());
            source.replaceAll((key, sql) -> REGISTRY_SETTING
                    .matcher(sql)
                    .replaceAll(setting ->
                            Matcher.quoteReplacement(setting.group(1) + withoutCredentials(setting.group(2)))));
            return new DictionaryDefinition(
                    dictionary.columns(),
                    dictionary.key(),
                    source,
                    dictionary.minimumLifetimeSeconds(),
                    dictionary.maximumLifetimeSeconds(),
                    dictionary.layout(),
                    dictionary.comment());
        }
        String text = DefinitionPrinter.print(name, definition, Layout.ONE_LINE.hidingSecrets());
        return ((Statement.Create) Parser.statement(text).statement()).definition();
    }

    /** For a whole definition, as the catalog has it. */
    public static boolean areIn(TableName name, Definition definition) {
        return !DefinitionPrinter.print(name, definition, Layout.ONE_LINE)
                .equals(DefinitionPrinter.print(name, removeFrom(name, definition), Layout.ONE_LINE));
    }

    /** Whether one of the settings holds a secret. */
    public static boolean areIn(Map<String, String> settings) {
        return settings.entrySet().stream()
                .anyMatch(setting -> !hide(setting.getKey(), setting.getValue()).equals(setting.getValue()));
    }

    /** Whether its arguments or its settings hold a secret. */
    public static boolean areIn(EngineClause engine) {
        return !DefinitionPrinter.engine(engine, Layout.ONE_LINE)
                .equals(DefinitionPrinter.engine(engine, Layout.ONE_LINE.hidingSecrets()));
    }

    /** Whether the settings of the query, or of one inside it, hold a secret. */
    public static boolean areIn(Query query) {
        return !QueryPrinter.print(query, Layout.ONE_LINE, "")
                .equals(QueryPrinter.print(query, Layout.ONE_LINE.hidingSecrets(), ""));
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
        String text = String.valueOf(value.value());
        String shown = hide(name, text);
        return shown.equals(text) ? value : new Literal(Bytes.of(shown), value.place());
    }

    /** An empty value counts as none, so it is no secret. */
    private static String hide(String name, String value) {
        if (SECRET_NAME.matcher(name).find() && !value.isEmpty()) {
            return HIDDEN;
        }
        return name.equals(FormatSettings.REGISTRY_URL.name()) ? withoutCredentials(value) : value;
    }

    public static String withoutCredentials(String url) {
        return URL_CREDENTIALS.matcher(url).replaceFirst("$1" + HIDDEN + "@");
    }
}
