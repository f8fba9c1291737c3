package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NAMES;
import static dev.penstock.spi.ErrorCode.ILLEGAL_COLUMN;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;

import com.google.common.base.Splitter;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.print.ResultColumnNames;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The scalar functions that need more of the analyzer than the terms of their arguments. */
final class AnalyzerFunctions {
    /** A query's rows count as one block. */
    private static final Expression ROW_NUMBER =
            Parser.expression(Bytes.of("toUInt64(row_number() OVER () - 1)"), Map.of());

    private static final Set<String> OF_SERVER =
            Set.of("hostName", "hostname", "FQDN", "fullHostName", "displayName", "uptime");

    private AnalyzerFunctions() {}

    /** The expression that a call stands for, if it is one that numbers rows. */
    static Optional<Expression> rowNumber(FunctionCall call, SelectStage stage) {
        if (!call.name().equals("rowNumberInBlock") && !call.name().equals("rowNumberInAllBlocks")) {
            return Optional.empty();
        }
        if (!call.arguments().isEmpty()) {
            throw new PenstockException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function " + call.name() + " takes no arguments");
        }
        if (stage.windows() == null) {
            throw PenstockException.unsupported("Function " + call.name() + " where a window function cannot stand");
        }
        return Optional.of(ROW_NUMBER);
    }

    /** {@code getSubcolumn(value, 'a.b')}, which is {@code value.a.b}. */
    static Term subcolumn(List<Term> arguments, AnalysisContext context) {
        if (arguments.size() != 2
                || !arguments.get(1).traits().isConstant()
                || !(context.evaluate(arguments.get(1)) instanceof Bytes name)) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_ARGUMENT, "Function getSubcolumn takes a value and a constant name");
        }
        return subcolumn(arguments.get(0), Splitter.on('.').splitToList(name.toString()))
                .orElseThrow(() -> new PenstockException(
                        ILLEGAL_COLUMN,
                        arguments.get(0).type() + " has no subcolumn " + SqlQuoting.name(name.toString())));
    }

    private static Optional<Term> subcolumn(Term value, List<String> path) {
        if (path.isEmpty()) {
            return Optional.of(value);
        }
        int taken = Subcolumns.namesTaken(value.type(), path);
        return Subcolumns.find(value, path.subList(0, taken))
                .flatMap(part -> subcolumn(part, path.subList(taken, path.size())));
    }

    static boolean seesNames(String function) {
        return BuiltInFunctions.TABLE.find(function).stream().anyMatch(row -> row.has(SEES_NAMES));
    }

    /** The arguments of a function that {@link #seesNames}, and then their names. */
    static List<Term> withNames(List<Term> arguments, List<Expression> expressions, ResultColumnNames names) {
        Term list = new Constant(
                new ArrayType(STRING),
                expressions.stream().map(names::of).map(Bytes::of).toList());
        return Stream.concat(arguments.stream(), Stream.of(list)).toList();
    }

    /** In a query of other nodes' rows, a function of the server means each row's node. This node knows only its name. */
    static Optional<Expression> ofShard(FunctionCall call, FromColumns columns) {
        if (!call.arguments().isEmpty() || !OF_SERVER.contains(call.name())) {
            return Optional.empty();
        }
        Expression.Identifier column = new Expression.Identifier(List.of(ClusterFunction.HOST_NAME), call.place());
        if (columns.find(column).isEmpty()) {
            return Optional.empty();
        }
        if (call.name().equals("uptime")) {
            throw PenstockException.unsupported("Function uptime of other nodes");
        }
        return Optional.of(column);
    }
}
