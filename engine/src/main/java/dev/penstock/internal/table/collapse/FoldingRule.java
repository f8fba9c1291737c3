package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.abs;
import static dev.penstock.internal.sql.function.BasicTerms.any;
import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.isDistinct;
import static dev.penstock.internal.sql.function.BasicTerms.isNotNull;
import static dev.penstock.internal.sql.function.BasicTerms.rawCast;
import static dev.penstock.internal.sql.function.BasicTerms.rawCastOrNull;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.AggregateFunctionType;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleAggregateType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.WideIntegerType;
import dev.penstock.internal.sql.aggregate.AggregateCall;
import dev.penstock.internal.sql.aggregate.term.AggregatedRelation;
import dev.penstock.internal.sql.aggregate.term.AggregatedRows;
import dev.penstock.internal.sql.function.FunctionContext;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Makes one row of all those of a key. A column that has no fold keeps its first value.
 *
 * @param folds by the name of a column
 * @param counted a row is dropped if there are such columns, and each has its default value
 * @param decimals the summed columns whose sums may not fit them
 * @param hasKey without a sorting key, ClickHouse folds each row by itself
 */
public record FoldingRule(Map<String, Fold> folds, List<String> counted, List<String> decimals, boolean hasKey)
        implements CollapseRule {
    /** Computes one column for a group of rows. */
    interface Fold {
        Term apply(AggregatedRows rows, Function<String, Term> columns);
    }

    public static CollapseRule aggregating(EngineArguments arguments) {
        arguments.requireCount(0, 0, "no arguments");
        // Unlike the other engines, it also folds a column such as the time in PARTITION BY toYYYYMM(time).
        return of(arguments, declaredFolds(arguments.changeable()), List.of(), List.of());
    }

    public static CollapseRule coalescing(EngineArguments arguments) {
        Map<String, Fold> folds = declaredFolds(arguments.outsideKeys());
        arguments.listed().forEach(field -> folds.putIfAbsent(field.name(), folding("anyLast", field)));
        return of(arguments, folds, List.of(), List.of());
    }

    public static CollapseRule summing(EngineArguments arguments) {
        List<Field> listed = arguments.listed();
        Map<String, Fold> folds = declaredFolds(arguments.outsideKeys());
        folds.putAll(SummedNestedMaps.folds(listed));
        boolean onlySums = folds.isEmpty();
        List<String> decimals = listed.stream()
                .filter(field -> !folds.containsKey(field.name())
                        && field.type().bare() instanceof DecimalType decimal
                        && decimal.storagePrecision() < DecimalType.MAXIMUM_PRECISION)
                .map(Field::name)
                .toList();
        for (Field field : listed) {
            Type type = field.type().bare();
            Type summed = SummedNestedMaps.isInMap(field.name()) && type instanceof ArrayType array
                    ? array.element().bare()
                    : type;
            if (summed instanceof WideIntegerType) {
                throw PenstockException.unsupported(
                        "Summing the " + summed + " of column " + SqlQuoting.name(field.name()));
            }
            if (type.isNumber() || type.isDecimal()) {
                folds.putIfAbsent(field.name(), folding(type == SimpleType.BOOL ? "max" : "sumWithOverflow", field));
            }
        }
        return of(arguments, folds, onlySums ? List.copyOf(folds.keySet()) : List.of(), decimals);
    }

    private static CollapseRule of(
            EngineArguments arguments, Map<String, Fold> folds, List<String> counted, List<String> decimals) {
        return new FoldingRule(
                folds, counted, decimals, !arguments.clause().sortingKey().isEmpty());
    }

    /** Passes if the columns outside the keys all have types that name a fold, or none has. */
    public static void requireOnlyFolds(EngineArguments arguments, String setting) {
        Set<String> folded = declaredFolds(arguments.outsideKeys()).keySet();
        List<String> others = arguments.outsideKeys().stream()
                .map(Field::name)
                .filter(name -> !folded.contains(name))
                .toList();
        if (!folded.isEmpty() && !others.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Column %s is neither in a key nor aggregated, so a merge would keep any one of its values. Add it to ORDER BY, or set %s = 1"
                            .formatted(SqlQuoting.name(others.get(0)), setting));
        }
    }

    /** The folds that the types of columns name. */
    private static Map<String, Fold> declaredFolds(List<Field> fields) {
        Map<String, Fold> folds = new LinkedHashMap<>();
        for (Field field : fields) {
            if (field.type() instanceof SimpleAggregateType simple) {
                folds.put(field.name(), folding(AggregateCall.of(simple), field));
            } else if (field.type() instanceof AggregateFunctionType state) {
                folds.put(
                        field.name(),
                        (rows, columns) -> AggregateCall.of(state)
                                .bind()
                                .merge()
                                .apply(rows, Terms.retyped(columns.apply(field.name()), state.layout())));
            }
        }
        return folds;
    }

    private static Fold folding(String function, Field field) {
        return folding(new AggregateCall(function, List.of(), List.of(field.type())), field);
    }

    private static Fold folding(AggregateCall call, Field field) {
        return (rows, columns) -> call.bind().result().apply(rows, List.of(columns.apply(field.name())));
    }

    @Override
    public List<String> requiredColumns() {
        return Stream.of(
                        counted.stream(),
                        decimals.stream(),
                        folds.keySet().stream().filter(SummedNestedMaps::isInMap))
                .flatMap(names -> names)
                .toList();
    }

    @Override
    public boolean onlyPicksRows() {
        return false;
    }

    @Override
    public boolean collapsesPartsFully() {
        return decimals.isEmpty();
    }

    /** The rows of a key stay apart while a sum of theirs would overflow. A query's sum is wider, and still right. */
    @Override
    public Relation collapseForPart(Rows rows, FunctionContext environment) {
        if (decimals.isEmpty() || !hasKey || !mayOverflow(rows, environment)) {
            return collapse(rows);
        }
        WindowSpec sameKey = new WindowSpec(rows.key(), List.of());
        Term fits = allFit(rows, column -> sameKey.apply(widest(column), "sum", column));
        Assignment apart = Assignment.of(ifElse(INT64, fits, Constant.of(-1), rows.sequence()));
        return collapse(new Rows(
                new Relation.Window(rows.relation(), List.of(apart)),
                rows.columns(),
                Stream.concat(rows.key().stream(), Stream.of(apart.variable())).toList(),
                rows.sequence()));
    }

    /** One scan of the magnitudes usually spares the window, which would double the time of a write. */
    private boolean mayOverflow(Rows rows, FunctionContext environment) {
        Term fits = allFit(rows, column -> AggregatedRelation.unordered().fold(widest(column), "sum", abs(column)));
        Relation total = new Aggregate(rows.relation(), List.of(), List.of(Assignment.of(fits)));
        return Objects.equals(environment.evaluate(rawCast(UINT8, new Term.Subplan(UINT8, total))), 0L);
    }

    private Term allFit(Rows rows, UnaryOperator<Term> sum) {
        return Terms.all(decimals.stream()
                .map(rows::column)
                .map(column -> isNotNull(
                        rawCastOrNull(column.type(), coalesce(widest(column), sum.apply(column), Constant.of(0)))))
                .toList());
    }

    private static Type widest(Term decimal) {
        return new DecimalType(
                        DecimalType.MAXIMUM_PRECISION,
                        ((DecimalType) decimal.type().bare()).scale())
                .nullable();
    }

    @Override
    public Relation collapse(Rows rows) {
        AggregatedRows group = AggregatedRelation.orderedBy(rows.sequence());
        // A column that is a key keeps its variable, so that a filter on it can reach the scan.
        List<Assignment> keys = (hasKey ? rows.key().stream() : Stream.<Term>of(rows.sequence()))
                .distinct()
                .map(term -> term instanceof Variable variable ? new Assignment(variable, term) : Assignment.of(term))
                .toList();
        List<Assignment> values = new ArrayList<>();
        if (hasKey) {
            values.add(new Assignment(rows.sequence(), group.fold(INT64, "min", rows.sequence())));
        }
        rows.columns().forEach((name, variable) -> {
            if (keys.stream().noneMatch(key -> key.variable().id() == variable.id())) {
                Fold fold = folds.get(name);
                Term value = fold == null ? group.first(variable) : fold.apply(group, rows::column);
                values.add(new Assignment(variable, rawCast(variable.type(), value)));
            }
        });
        Relation folded = new Aggregate(rows.relation(), keys, values);
        return visibility(rows)
                .<Relation>map(counts -> new Filter(folded, counts))
                .orElse(folded);
    }

    @Override
    public Optional<Term> visibility(Rows rows) {
        List<Term> differences = counted.stream()
                .map(rows::column)
                .map(column -> isDistinct(column, Constant.defaultOf(column.type())))
                .toList();
        return differences.isEmpty() ? Optional.empty() : Optional.of(any(differences));
    }
}
