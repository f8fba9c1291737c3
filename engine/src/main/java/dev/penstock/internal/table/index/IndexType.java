package dev.penstock.internal.table.index;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** How an index summarizes the values of a row group. */
sealed interface IndexType permits MinMaxIndex, SetIndex, BloomIndex {
    /** Names the layout of the bytes, with all that it depends on. A new layout needs a new name. */
    String layout();

    boolean supports(Type type);

    /** Whether the index can rule the test out. The test's subject is the index's, or a monotonic function of it. */
    boolean answers(Test test, boolean isOfSubjectItself);

    Builder builder(Type type);

    /**
     * Prepares a test that this type answers.
     *
     * @param bounds gives the range of the test's subject for a range of the index's
     */
    Probe probe(Type type, Test test, UnaryOperator<ValueRange> bounds);

    /** Summarizes one row group after another. */
    interface Builder {
        /** The values are not Nullable, and stay unchanged only until this returns. */
        void add(Column values, int[] rows, boolean hasNulls);

        /** The pieces for the rows since the last call. With none, the row group is never skipped. */
        List<byte[]> finish();
    }

    interface Probe {
        /** False if no row of the row group passes the test. A damaged piece rules nothing out. */
        boolean mayPass(List<IndexByteRange> pieces) throws IOException;
    }

    /**
     * The type that a TYPE clause names. Filters are sized by the values in a row group, so the sizes, seeds and numbers of hashes
     * that were declared for ClickHouse's granules are not used.
     */
    static IndexType of(Expression clause) {
        return switch (nameOf(clause).toLowerCase(Locale.ROOT)) {
            case "minmax" -> new MinMaxIndex();
            case "set" -> SetIndex.forGranulesOf(firstNumber(clause, 0).longValue());
            case "bloom_filter" ->
                BloomIndex.ofValues(firstNumber(clause, BloomIndex.DEFAULT_RATE).doubleValue());
            case "ngrambf_v1" -> BloomIndex.ofNgrams(firstNumber(clause, 3).intValue());
            case "sparse_grams" -> BloomIndex.ofNgrams(3);
            case "text" -> text(clause);
            default -> BloomIndex.ofTokens();
        };
    }

    private static IndexType text(Expression clause) {
        for (Expression argument : clause.children()) {
            if (argument instanceof FunctionCall option
                    && option.arguments().size() == 2
                    && nameOf(option.arguments().get(0)).equals("tokenizer")) {
                Expression tokenizer = option.arguments().get(1);
                return switch (nameOf(tokenizer)) {
                    case "ngrams", "sparseGrams" ->
                        BloomIndex.ofNgrams(firstNumber(tokenizer, 3).intValue());
                    case "array" -> BloomIndex.ofValues(BloomIndex.DEFAULT_RATE);
                    default -> BloomIndex.ofTokens();
                };
            }
        }
        return BloomIndex.ofTokens();
    }

    private static String nameOf(Expression expression) {
        return expression instanceof FunctionCall call
                ? call.name()
                : expression instanceof Literal text
                        ? String.valueOf(text.value())
                        : ExpressionPrinter.oneLine(expression);
    }

    private static Number firstNumber(Expression clause, Number otherwise) {
        return clause instanceof FunctionCall call
                        && !call.arguments().isEmpty()
                        && call.arguments().get(0) instanceof Literal literal
                        && literal.value() instanceof Number number
                ? number
                : otherwise;
    }
}
