package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static dev.penstock.internal.sql.function.BasicTerms.rawCast;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.UNKNOWN_AGGREGATE_FUNCTION;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.DecimalType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.function.ScalarCallResolver;
import dev.penstock.internal.sql.function.aggregate.WindowFunctions;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.WindowedCall;
import dev.penstock.internal.sql.syntax.Query.Ordering;
import dev.penstock.internal.sql.syntax.Window;
import dev.penstock.internal.sql.syntax.Window.Bound;
import dev.penstock.internal.sql.syntax.Window.Direction;
import dev.penstock.internal.sql.syntax.Window.Frame;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Collects the calls with OVER of one SELECT, and replaces each with a variable. */
public final class WindowCallCollector {
    private static final Frame UP_TO_PEERS = new Frame(false, Bound.FIRST, Bound.CURRENT_ROW);

    private final Map<String, Window> named = new HashMap<>();
    private final ScalarCallResolver functions;
    private final ExpressionVariables inputs = new ExpressionVariables();
    private final ExpressionVariables results = new ExpressionVariables();

    public WindowCallCollector(Map<String, Window> definitions, ScalarCallResolver functions) {
        this.functions = functions;
        definitions.forEach((name, window) -> named.put(name, completed(window)));
    }

    /** The resolver is for the expressions of the window. */
    public ResolvedExpression add(
            WindowedCall call,
            List<ResolvedExpression> parameters,
            List<ResolvedExpression> arguments,
            Function<Expression, ResolvedExpression> resolver) {
        Window window = completed(call.window());
        String name = call.function().name();
        List<ResolvedExpression> partition =
                window.partitionBy().stream().map(resolver).toList();
        List<ResolvedExpression> keys = window.orderBy().stream()
                .map(Ordering::expression)
                .map(resolver)
                .toList();
        keys.forEach(key -> Types.requireOrder(key.term().type(), ILLEGAL_COLUMN));
        List<SortKey> order = IntStream.range(0, keys.size())
                .mapToObj(i -> new SortKey(
                        inputs.add(keys.get(i)),
                        window.orderBy().get(i).descending(),
                        window.orderBy().get(i).nullsFirst()))
                .toList();
        Frame frame = Objects.requireNonNullElse(window.frame(), UP_TO_PEERS);
        ToLongFunction<Expression> offsets = offset -> Math.min(
                Integer.MAX_VALUE,
                LiteralConstants.count(offset, resolver.apply(offset).term(), functions.environment(), BAD_ARGUMENTS));
        long start = position(frame.start(), offsets);
        long end = position(frame.end(), offsets);
        if (frame.start().equals(Bound.LAST) || frame.end().equals(Bound.FIRST) || start > end) {
            throw new PenstockException(BAD_ARGUMENTS, "The frame of a window cannot end before it starts");
        }
        boolean hasRangeOffset = !frame.countsRows()
                && (frame.start().offset() != null || frame.end().offset() != null);
        WindowSpec over = new WindowSpec(
                partition.stream().map(inputs::add).toList(),
                hasRangeOffset ? numericKey(order) : SortKey.placingNan(order),
                new WindowSpec.Frame(frame.countsRows(), start, end));
        WindowSpec upToEnd = new WindowSpec(
                over.partition(),
                over.order(),
                new WindowSpec.Frame(frame.countsRows(), -WindowSpec.Frame.UNBOUNDED, end));
        List<Term> operands = arguments.stream().map(inputs::operand).toList();
        Term term = new WindowFunctions(name, operands, over, window.frame() != null)
                .bind(upToEnd)
                .orElseGet(() -> aggregate(name, parameters, operands, over));
        String shape = name + "<" + parameters.size() + "," + arguments.size() + "," + partition.size() + ">"
                + order.stream()
                        .map(key -> List.of(key.descending(), key.nullsFirst()))
                        .toList() + hasRangeOffset + over.frame();
        ResolvedExpression result = ResolvedExpression.of(
                term,
                shape,
                Stream.of(parameters, arguments, partition, keys)
                        .flatMap(List::stream)
                        .toList());
        return result.as(results.add(result));
    }

    private Term aggregate(String name, List<ResolvedExpression> parameters, List<Term> operands, WindowSpec over) {
        if (!functions.aggregates().isAggregate(name)) {
            throw new PenstockException(
                    UNKNOWN_AGGREGATE_FUNCTION,
                    "Function " + SqlQuoting.name(name) + " is neither an aggregate nor a window function"
                            + Suggestions.hint(name, WindowFunctions.NAMES));
        }
        return functions.aggregates().over(name, ResolvedExpression.terms(parameters), operands, over);
    }

    public static boolean needsWindow(String function) {
        return WindowFunctions.NAMES.contains(function);
    }

    private Window completed(Window window) {
        if (window.base() == null) {
            return window;
        }
        Window base = named.get(window.base());
        if (base == null) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Window " + SqlQuoting.name(window.base()) + " does not exist"
                            + Suggestions.hint(window.base(), named.keySet()));
        }
        if (window.isOnlyName()) {
            return base;
        }
        if (!window.partitionBy().isEmpty()
                || base.frame() != null
                || (!window.orderBy().isEmpty() && !base.orderBy().isEmpty())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "A window can only add an order or a frame to window " + SqlQuoting.name(window.base())
                            + ", and only where that has none");
        }
        return new Window(
                null,
                base.partitionBy(),
                window.orderBy().isEmpty() ? base.orderBy() : window.orderBy(),
                window.frame());
    }

    /** The one key of a RANGE with an offset, as a number that no offset can make overflow. */
    private static List<SortKey> numericKey(List<SortKey> order) {
        if (order.size() != 1) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A RANGE frame with an offset needs exactly one key in ORDER BY");
        }
        SortKey key = order.get(0);
        Type type = key.term().type().bare();
        Term number = switch (type.kind()) {
            case FLOAT -> key.term();
            case INTEGER, BOOL -> rawCast(new DecimalType(DecimalType.MAXIMUM_PRECISION, 0), key.term());
            case DATE, DATE32, DATE_TIME -> Casts.to(INT64.nullable(), key.term());
            default -> throw PenstockException.unsupported("A RANGE frame with an offset over " + type);
        };
        return List.of(new SortKey(number, key.descending(), key.nullsFirst()));
    }

    private static long position(Bound bound, ToLongFunction<Expression> offsets) {
        if (bound.direction() == Direction.CURRENT) {
            return 0;
        }
        long distance = bound.offset() == null ? WindowSpec.Frame.UNBOUNDED : offsets.applyAsLong(bound.offset());
        return bound.direction() == Direction.PRECEDING ? -distance : distance;
    }

    public boolean hasCallIn(Term term) {
        return results.areReadBy(term);
    }

    /** What the calls compute from each row. */
    public List<Term> inputs() {
        return inputs.terms();
    }

    public Relation apply(Relation rows) {
        return Relation.Window.of(Extend.of(rows, inputs.list()), results.list());
    }
}
