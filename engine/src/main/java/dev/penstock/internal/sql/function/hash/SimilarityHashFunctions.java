package dev.penstock.internal.sql.function.hash;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.PROPAGATES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.INTEGER;
import static dev.penstock.internal.sql.function.string.StringTerms.PLAIN_STRING;
import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;

import com.google.common.collect.Lists;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.hash.CityHash;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.Arguments;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.hash.Shingles.Shingle;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** SimHash and MinHash, which are alike for texts that have most of their {@link Shingles} in common. */
public final class SimilarityHashFunctions {
    private static final int USUAL_SHINGLE_SIZE = 3;
    private static final int USUAL_HASH_COUNT = 6;

    /** Of both a shingle's size and the count of hashes. */
    private static final int LARGEST_SIZE = 25;

    public static final List<FunctionDefinition> ROWS = Stream.of("", "CaseInsensitive")
            .flatMap(suffix -> Stream.of(
                    rows("ngram%s" + suffix, Shingles.BYTES, !suffix.isEmpty()),
                    rows("ngram%s" + suffix + "UTF8", Shingles.CHARACTERS, !suffix.isEmpty()),
                    rows("wordShingle%s" + suffix, Shingles.WORDS, !suffix.isEmpty()),
                    rows("wordShingle%s" + suffix + "UTF8", Shingles.WORDS, !suffix.isEmpty())))
            .flatMap(List::stream)
            .toList();

    private interface Cutter {
        List<Shingle> cut(byte[] text, int from, int to);
    }

    private SimilarityHashFunctions() {}

    private static List<FunctionDefinition> rows(String pattern, Shingles shingles, boolean ignoresCase) {
        Function<Arguments, Cutter> cutters = arguments -> {
            int size = size(arguments, 1, USUAL_SHINGLE_SIZE);
            return (text, from, to) -> shingles.of(text, from, to, size, ignoresCase);
        };
        return List.of(
                scalar(pattern.formatted("SimHash"))
                        .takes(PLAIN_STRING)
                        .optional(INTEGER)
                        .with(PROPAGATES_NULLS)
                        .by(arguments -> simHash(arguments.get(0), cutters.apply(arguments))),
                scalar(pattern.formatted("MinHash"))
                        .takes(PLAIN_STRING)
                        .optional(INTEGER, INTEGER)
                        .by(arguments -> minHash(arguments, cutters.apply(arguments), false)),
                scalar(pattern.formatted("MinHashArg"))
                        .takes(PLAIN_STRING)
                        .optional(INTEGER, INTEGER)
                        .by(arguments -> minHash(arguments, cutters.apply(arguments), true)));
    }

    private static int size(Arguments arguments, int index, int usual) {
        long size = index < arguments.count() ? arguments.constantLong(index) : usual;
        if (size < 1 || size > LARGEST_SIZE) {
            throw new PenstockException(
                    ARGUMENT_OUT_OF_BOUND,
                    "The size of a shingle and the count of hashes must be from 1 to " + LARGEST_SIZE);
        }
        return (int) size;
    }

    /** A bit is set where the hashes of most shingles have it. */
    private static Term simHash(Term text, Cutter cutter) {
        ColumnKernel kernel = Kernels.bytesToLong((bytes, from, to) -> {
            List<Shingle> shingles = cutter.cut(bytes, from, to);
            int[] counts = new int[Long.SIZE];
            for (Shingle shingle : shingles) {
                for (long rest = shingle.hash(); rest != 0; rest &= rest - 1) {
                    counts[Long.numberOfTrailingZeros(rest)]++;
                }
            }
            long hash = 0;
            for (int bit = 0; bit < Long.SIZE; bit++) {
                hash |= counts[bit] > shingles.size() / 2 ? 1L << bit : 0;
            }
            return hash;
        });
        return Terms.kernel(UINT64, kernel, text);
    }

    /** A pair for the shingles with the least hashes and for those with the greatest: either their texts, or one hash. */
    private static Term minHash(Arguments arguments, Cutter cutter, boolean givesTexts) {
        int count = size(arguments, 2, USUAL_HASH_COUNT);
        Type half = givesTexts ? new TupleType(Collections.nCopies(count, STRING)) : UINT64;
        Kernel kernel = values -> {
            byte[] text = ((Bytes) values[0]).array();
            Map<Long, Shingle> byHash = new TreeMap<>();
            cutter.cut(text, 0, text.length).forEach(shingle -> byHash.putIfAbsent(shingle.hash(), shingle));
            List<Shingle> rising = List.copyOf(byHash.values());
            int kept = Math.min(count, rising.size());
            return Stream.of(
                            Lists.reverse(rising.subList(0, kept)), rising.subList(rising.size() - kept, rising.size()))
                    .map(chosen -> givesTexts ? texts(text, chosen, count) : combined(chosen))
                    .toList();
        };
        return Terms.java(new TupleType(List.of(half, half)), kernel, arguments.get(0));
    }

    private static List<Bytes> texts(byte[] text, List<Shingle> chosen, int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> i < chosen.size()
                        ? new Bytes(Arrays.copyOfRange(
                                text, chosen.get(i).from(), chosen.get(i).to()))
                        : Bytes.EMPTY)
                .toList();
    }

    private static long combined(List<Shingle> chosen) {
        return chosen.stream().mapToLong(Shingle::hash).reduce(0, CityHash::combine);
    }
}
