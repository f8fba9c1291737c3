package dev.penstock.internal.table.dictionary;

import com.google.common.collect.Maps;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.meta.access.AccessCatalog;
import dev.penstock.internal.meta.access.AccessContext;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.DictionaryClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.PlanDependencies;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.User;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a dictionary loads, and how. */
public record DictionarySource(TableName name, DictionaryDefinition definition) {
    private static final String LAZY_LOAD = "dictionary_lazy_load";
    private static final String REQUIRES_USER = "dictionary_requires_user";

    /**
     * A load that is planned, so that all it reads is open, other dictionaries too.
     *
     * @param invalidation runs the INVALIDATE_QUERY, and gives its first row
     */
    record Load(
            Supplier<Dictionary> rows,
            DictionarySourceVersion version,
            Supplier<Optional<List<@Nullable Object>>> invalidation) {}

    public static Optional<DictionarySource> of(Table table) {
        return table.definition() instanceof DictionaryDefinition definition
                ? Optional.of(new DictionarySource(table.name(), definition))
                : Optional.empty();
    }

    public DictionaryLayout layout() {
        return new DictionaryLayout(definition);
    }

    /** Whether it reads a file or a URL, as opposed to this node's tables. */
    boolean isExternal() {
        return !definition.source().name().equals("CLICKHOUSE");
    }

    /** Whether it is loaded without waiting for its first use. */
    boolean isEager() {
        return isSetTo(LAZY_LOAD, "0", "false");
    }

    /** The first table that it reads. */
    public Optional<TableName> table() {
        return isExternal() ? Optional.empty() : new LocalDictionarySource(name, definition).table();
    }

    /** The user that a source of this node's tables names. */
    public Optional<String> user() {
        return definition.source().get("USER").filter(unused -> !isExternal());
    }

    /** A stored user's dictionary names that user, so that it never loads more than its creator may read. */
    public DictionaryDefinition createdBy(User creator) {
        return isExternal() || creator.isConfigured()
                ? definition
                : definition.withSource(definition.source().withDefault("USER", creator.name()));
    }

    /** For a backup, which holds no users: a dictionary that runs as a stored user must never run as the server. */
    public DictionaryDefinition tiedToUser(AccessCatalog users) {
        return user().flatMap(users::storedUser).isEmpty()
                ? definition
                : definition.withSettings(definition
                        .settings()
                        .then(new SettingsClause(
                                Map.of(REQUIRES_USER, new Expression.Literal(true, SourcePosition.NOWHERE)))));
    }

    /** A name that no stored user has stands for the server, as every name did before there were stored users. */
    private AccessContext loader(QueryContext context) {
        AccessCatalog users = context.accessCatalog();
        Optional<String> stored = user().filter(name -> users.storedUser(name).isPresent());
        if (stored.isEmpty() && user().isPresent() && isSetTo(REQUIRES_USER, "1", "true")) {
            throw new PenstockException(
                    ErrorCode.UNKNOWN_USER,
                    "Dictionary %s is loaded as the user %s, who does not exist. Create that user, or replace the dictionary"
                            .formatted(name, SqlQuoting.name(user().get())));
        }
        return stored.map(name -> AccessContext.of(users.definer(name)).forCopying())
                .orElse(AccessContext.SERVER);
    }

    private boolean isSetTo(String setting, String... values) {
        return Arrays.asList(values).contains(definition.settings().texts().get(setting));
    }

    /** For system.dictionaries. It holds no secret. */
    public String description() {
        DictionaryClause source = definition.source();
        return switch (source.name()) {
            case "HTTP" -> new HttpDictionarySource(source).location();
            case "FILE" -> "File: " + source.require("PATH") + " " + source.require("FORMAT");
            default ->
                "ClickHouse: "
                        + table().map(table -> table.requireDatabase() + "." + table.table())
                                .orElse("");
        };
    }

    void check(ExternalDictionarySources external, QueryContext context) {
        layout().check();
        if (isExternal()) {
            external.check(definition.source());
            if (layout().followsSource()) {
                throw new PenstockException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "The layout %s over the source %s is not supported. Use a hashed layout"
                                .formatted(
                                        definition.layout().name(),
                                        definition.source().name()));
            }
        } else {
            new LocalDictionarySource(name, definition).check(context);
        }
        try {
            plan(external, context, isExternal() ? context.access().forStoredExpressions() : loader(context));
        } catch (PenstockException e) {
            if (e.errorCode() != ErrorCode.UNKNOWN_TABLE && e.errorCode() != ErrorCode.UNKNOWN_DATABASE) {
                throw e;
            }
        }
    }

    /** All sessions share the result, so only the dictionary's own settings shape it. */
    Load plan(ExternalDictionarySources external, QueryContext caller) {
        return plan(external, caller, loader(caller));
    }

    private Load plan(ExternalDictionarySources external, QueryContext caller, AccessContext access) {
        QueryContext context = caller.withDefaultSettings()
                .as(access)
                .with(new SettingsClause(Maps.filterKeys(
                        definition.settings().values(),
                        setting -> !Set.of(LAZY_LOAD, REQUIRES_USER).contains(setting))))
                .within(name);
        DictionaryStructure structure = layout().structure();
        DictionaryLoader rows = new DictionaryLoader(structure);
        List<@Nullable Object> defaults = defaults(structure, context);
        if (isExternal()) {
            return new Load(
                    () -> new Dictionary(structure, defaults, external.read(definition.source(), rows, context)),
                    DictionarySourceVersion.ANY,
                    Optional::empty);
        }
        LocalDictionarySource source = new LocalDictionarySource(name, definition);
        PlanDependencies dependencies = new PlanDependencies();
        Plan plan = rows.plan(new PlanInput(Analyzer.query(source.query(), dependencies.watch(context))));
        Optional<Plan> invalidation = source.planInvalidation(context);
        return new Load(
                () -> new Dictionary(structure, defaults, rows.read(plan, context)),
                version(dependencies, context),
                () -> invalidation.map(query -> firstRow(query, context)));
    }

    private DictionarySourceVersion version(PlanDependencies dependencies, QueryContext context) {
        if (!layout().followsSource()) {
            return DictionarySourceVersion.ANY;
        }
        List<TableName> read = dependencies.names().toList();
        return Optional.of(read)
                .filter(names -> names.size() == 1 && dependencies.isCacheable())
                .flatMap(names -> context.catalog().find(names.get(0)))
                .filter(table -> context.storages().mergeTree(table).isPresent())
                .map(table -> DictionarySourceVersion.ofParts(table, context))
                .orElseGet(() -> layout().isDirect()
                        ? DictionarySourceVersion.ofStatement(context)
                        : DictionarySourceVersion.ofCommit(context));
    }

    private static List<@Nullable Object> firstRow(Plan query, QueryContext context) {
        Block row = context.executor()
                .collect(new Plan(new Relation.Limit(query.relation(), 0, OptionalLong.of(1)), query.outputs()));
        return row.columns().stream()
                .filter(column -> column.size() > 0)
                .<@Nullable Object>map(column -> column.get(0))
                .toList();
    }

    /** A value for each field. */
    private List<@Nullable Object> defaults(DictionaryStructure structure, AnalysisContext context) {
        List<@Nullable Object> defaults = new ArrayList<>();
        for (Field field : structure.fields()) {
            Computed computed = layout().column(field.name()).computed();
            Term value = computed == null ? Constant.NULL : Analyzer.constantExpression(computed.expression(), context);
            defaults.add(context.evaluate(
                    value.type().equals(NullableType.NULL)
                            ? Constant.defaultOf(field.type())
                            : Casts.to(field.type(), value)));
        }
        return defaults;
    }
}
