package dev.penstock.internal.sql.print;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.InlineDisk;
import dev.penstock.internal.sql.syntax.NamedArgument;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.internal.sql.syntax.TableName;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Definitions and statements as users see them, with {@code [HIDDEN]} in place of credentials. The catalog stores the real ones. */
public final class SecretMasking {
    public static final String HIDDEN = "[HIDDEN]";

    private static final Pattern SECRET_NAME = Pattern.compile("(password|secret|key[._]pem)$");

    /** Any other parameter of a disk is a key, or may be one that is misspelled. */
    private static final Pattern PLAIN_DISK_PARAMETER = Pattern.compile(
            "(\\w+_)?type|name|endpoint|region|no_sign_request|use_environment_credentials|skip_access_check");

    private static final Pattern URL_CREDENTIALS = Pattern.compile("(?is)^(https?://)?.*@");
    private static final Pattern REGISTRY_SETTING =
            Pattern.compile("(" + FormatSettings.REGISTRY_URL.name() + "\\s*+=\\s*+')([^']*+)");

    private static final Pattern SOURCE_URL_CREDENTIALS = Pattern.compile("(?is)^(https?://)[^/?#]*@");
    private static final Pattern SECRET_URL_PARAMETER =
            Pattern.compile("(?i)([?&][^=&]*(?:token|key|secret|pass|pwd|sig|auth|credential|code)[^=&]*=)[^&]+");
    private static final Set<String> FILE_SECRETS =
            Set.of("secret_access_key", "session_token", "headers.header.value");
    private static final Set<String> SQL_PARAMETERS = Set.of("QUERY", "WHERE", "INVALIDATE_QUERY");

    private SecretMasking() {}

    /** Any text that was sent as SQL, even if it is cut short or does not parse. This errs on the side of hiding. */
    public static String hideIn(String statementText) {
        return SecretScanner.hideIn(statementText);
    }

    /** The definition with {@code [HIDDEN]} for each secret. Nothing else in it changes, so it can be stored and run. */
    public static Definition removeFrom(Definition definition) {
        if (definition instanceof DictionaryDefinition dictionary) {
            return withoutSourceSecrets(dictionary)
                    .mapSource((key, sql) -> REGISTRY_SETTING
                            .matcher(sql)
                            .replaceAll(setting ->
                                    Matcher.quoteReplacement(setting.group(1) + withoutCredentials(setting.group(2)))));
        }
        Definition hidden = new SyntaxRewriter(UnaryOperator.identity(), UnaryOperator.identity(), SecretMasking::hide)
                .definition(definition);
        return hidden instanceof Definition.TableDefinition table ? table.withEngine(hide(table.engine())) : hidden;
    }

    /** For a whole definition, as the catalog has it. */
    public static boolean areIn(TableName name, Definition definition) {
        return !DefinitionPrinter.print(name, definition, PrintStyle.ONE_LINE)
                .equals(DefinitionPrinter.print(name, removeFrom(definition), PrintStyle.ONE_LINE));
    }

    /** Whether one of the settings holds a secret. */
    public static boolean areIn(Map<String, String> settings) {
        return settings.entrySet().stream()
                .anyMatch(setting -> !hide(setting.getKey(), setting.getValue()).equals(setting.getValue()));
    }

    public static boolean areIn(SettingsClause settings) {
        return !QueryPrinter.assignments(settings).equals(QueryPrinter.assignments(hide(settings)));
    }

    /** Whether one of its arguments of the form {@code name = 'value'} is a secret. */
    static boolean areIn(FunctionCall call) {
        return call.arguments().stream()
                .flatMap(argument -> NamedArgument.of(argument).stream())
                .anyMatch(named -> !hide(named.name().dotted(), named.value()).equals(named.value()));
    }

    /** Whether its arguments or its settings hold a secret. */
    public static boolean areIn(EngineClause engine) {
        return !DefinitionPrinter.engine(engine, PrintStyle.ONE_LINE)
                .equals(DefinitionPrinter.engine(engine, PrintStyle.ONE_LINE.hidingSecrets()));
    }

    /** Whether the settings or the table functions of the query, or of one inside it, hold a secret. */
    public static boolean areIn(Query query) {
        return !QueryPrinter.print(query, PrintStyle.ONE_LINE)
                .equals(QueryPrinter.print(query, PrintStyle.ONE_LINE.hidingSecrets()));
    }

    /** Whether a call that takes a key uses an alias, so that the key may be any string of the query. */
    public static boolean mayBeInAliases(Query query) {
        return SecretScanner.passesAliases(QueryPrinter.print(query, PrintStyle.ONE_LINE));
    }

    static SettingsClause hide(SettingsClause settings) {
        Map<String, Literal> values = new LinkedHashMap<>(settings.values());
        values.replaceAll(SecretMasking::hide);
        return new SettingsClause(values);
    }

    static DictionaryDefinition hide(DictionaryDefinition dictionary) {
        return withoutSourceSecrets(dictionary)
                .mapSource((name, value) -> SQL_PARAMETERS.contains(name) ? hideIn(value) : value);
    }

    /** Hides passwords, the values of all headers, and the credentials in a URL. */
    private static DictionaryDefinition withoutSourceSecrets(DictionaryDefinition dictionary) {
        return dictionary.withSettings(hide(dictionary.settings())).mapSource((name, value) -> switch (name) {
            case "PASSWORD", "VALUE" -> value.isEmpty() ? value : HIDDEN;
            case "URL" ->
                withoutSecretParameters(SOURCE_URL_CREDENTIALS.matcher(value).replaceFirst("$1" + HIDDEN + "@"));
            default -> value;
        });
    }

    /** The URL may be malformed, as when its password has a slash, so all before the last {@code @} is hidden. */
    static String hideInUrl(String url) {
        return withoutCredentials(withoutSecretParameters(url));
    }

    private static String withoutSecretParameters(String url) {
        return SECRET_URL_PARAMETER.matcher(url).replaceAll("$1" + HIDDEN);
    }

    static EngineClause hide(EngineClause engine) {
        return engine.withSettings(hide(engine.settings()))
                .withArguments(engine.arguments().stream()
                        .map(SecretMasking::hideArgument)
                        .toList());
    }

    private static Expression hideArgument(Expression argument) {
        return NamedArgument.of(argument)
                .<Expression>map(named -> FunctionCall.of(
                        "equals",
                        argument.place(),
                        named.name(),
                        hide(named.name().dotted(), named.value())))
                .orElse(argument);
    }

    private static InlineDisk hide(InlineDisk disk) {
        Map<String, Expression> shown = new LinkedHashMap<>(disk.parameters());
        disk.texts().forEach((name, text) -> {
            if (!PLAIN_DISK_PARAMETER.matcher(name).matches() && !text.isEmpty()) {
                shown.put(name, Literal.of(HIDDEN));
            } else if (SOURCE_URL_CREDENTIALS.matcher(text).find()) {
                shown.put(name, Literal.of(withoutCredentials(text)));
            }
        });
        return new InlineDisk(shown);
    }

    private static Literal hide(String name, Literal value) {
        if (value.value() instanceof InlineDisk disk) {
            return new Literal(hide(disk), value.place());
        }
        String text = String.valueOf(value.value());
        String shown = hide(name, text);
        return shown.equals(text) ? value : new Literal(Bytes.of(shown), value.place());
    }

    /** A setting's value. An empty value counts as none, so it is no secret. */
    public static String hide(String name, String value) {
        if ((SECRET_NAME.matcher(name).find() || FILE_SECRETS.contains(name)) && !value.isEmpty()) {
            return HIDDEN;
        }
        if (name.equals("url")) {
            return hideInUrl(value);
        }
        return name.equals(FormatSettings.REGISTRY_URL.name()) ? withoutCredentials(value) : value;
    }

    public static String withoutCredentials(String url) {
        return URL_CREDENTIALS.matcher(url).replaceFirst("$1" + HIDDEN + "@");
    }
}
