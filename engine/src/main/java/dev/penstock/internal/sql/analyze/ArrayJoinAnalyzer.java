package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.internal.sql.function.BasicTerms.ifElse;
import static dev.penstock.internal.sql.function.BasicTerms.length;
import static dev.penstock.internal.sql.syntax.Operator.EQUALS;
import static dev.penstock.spi.ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.analyze.step.RowExpandingCalls;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Aliased;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Plans one ARRAY JOIN. The element is named by its alias. Without an alias, it replaces the array's column. */
final class ArrayJoinAnalyzer {
    private final ArrayJoinSource join;
    private final AnalyzedFrom input;
    private final ExpressionResolver resolver;
    private final Aliases aliases;
    private final List<Assignment> arrays = new ArrayList<>();
    private final List<Assignment> elements = new ArrayList<>();
    private final Map<SourceColumn, SourceColumn> replaced = new HashMap<>();
    private final List<SourceColumn> named = new ArrayList<>();

    ArrayJoinAnalyzer(ArrayJoinSource join, AnalyzedFrom input, OuterScope surroundings, Aliases aliases) {
        this.join = join;
        this.input = input;
        this.aliases = aliases;
        this.resolver = new ExpressionResolver(surroundings, input.columns(), aliases);
    }

    AnalyzedFrom analyze() {
        join.arrays().stream().map(this::unaliased).forEach(this::add);
        FromColumns columns = input.columns()
                .map(column -> replaced.getOrDefault(column, column))
                .withUnqualified(named);
        return new AnalyzedFrom(columns, this::relation, OptionalLong.empty(), input.first());
    }

    /** The query's alias of a column stands for that column. */
    private Expression unaliased(Expression given) {
        return given instanceof Identifier name && input.columns().find(name).isEmpty()
                ? aliases.find(name.dotted())
                        .map(Aliases.Alias::expression)
                        .filter(Identifier.class::isInstance)
                        .orElse(given)
                : given;
    }

    private void add(Expression given) {
        String alias = given instanceof Aliased aliased ? aliased.alias() : null;
        Identifier name =
                (given instanceof Aliased aliased ? aliased.expression() : given) instanceof Identifier identifier
                        ? identifier
                        : null;
        Optional<FromColumns.Match> match = Optional.ofNullable(name).flatMap(input.columns()::find);
        List<SourceColumn> members =
                name == null || match.isPresent() ? List.of() : input.columns().nested(name);
        if (!members.isEmpty()) {
            addNested(members, alias, given.place());
        } else if (match.isPresent() && match.get().rest().isEmpty()) {
            SourceColumn column = match.get().column();
            give(column, alias, element(column.term(), given.place()));
        } else {
            Term element = element(resolver.resolve(given, SelectStage.ROW).term(), given.place());
            if (alias != null || match.isPresent()) {
                named.add(new SourceColumn(alias == null ? requireNonNull(name).dotted() : alias, () -> element));
            }
        }
    }

    private void addNested(List<SourceColumn> members, @Nullable String alias, SourcePosition place) {
        List<Term> values =
                members.stream().map(member -> element(member.term(), place)).toList();
        List<String> names = members.stream()
                .map(member -> member.name().substring(member.name().indexOf('.') + 1))
                .toList();
        for (int i = 0; i < members.size(); i++) {
            give(members.get(i), alias == null ? null : alias + "." + names.get(i), values.get(i));
        }
        if (alias != null) {
            named.add(new SourceColumn(alias, () -> Terms.tuple(values, names)));
        }
    }

    private void give(SourceColumn array, @Nullable String alias, Term element) {
        if (alias == null) {
            replaced.put(array, new SourceColumn(array.name(), () -> element));
        } else {
            named.add(new SourceColumn(alias, () -> element));
        }
    }

    private Term element(Term container, SourcePosition place) {
        Assignment array = Assignment.of(RowExpandingCalls.asArray(container)
                .orElseThrow(() ->
                        place.error(TYPE_MISMATCH, "ARRAY JOIN needs an Array or a Map, not " + container.type())));
        Type type = ((ArrayType) array.term().type()).element();
        Term list = array.variable();
        if (join.keepsEmpty()) {
            Term oneDefault = BasicTerms.array(list.type(), List.of(Constant.defaultOf(type)));
            list = ifElse(list.type(), compare(length(list), EQUALS, Constant.of(0)), oneDefault, list);
        }
        if (!arrays.isEmpty()) {
            Term failure = Terms.failure(
                    list.type(), SIZES_OF_ARRAYS_DONT_MATCH, "The arrays of an ARRAY JOIN have different sizes");
            Term sameLength = compare(
                    length(array.variable()), EQUALS, length(arrays.get(0).variable()));
            list = ifElse(list.type(), sameLength, list, failure);
        }
        Variable element = Variable.fresh(type);
        arrays.add(array);
        elements.add(new Assignment(element, list));
        return element;
    }

    private Relation relation() {
        return new Unnest(new Extend(input.relation().get(), arrays), elements);
    }
}
