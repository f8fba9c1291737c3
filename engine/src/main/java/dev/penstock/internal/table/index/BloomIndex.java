package dev.penstock.internal.table.index;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ScanCondition.Contains;
import dev.penstock.internal.sql.plan.ScanCondition.Edge;
import dev.penstock.internal.sql.plan.ScanCondition.In;
import dev.penstock.internal.sql.plan.ScanCondition.Test;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter of each row group's values, or of their tokens or n-grams. It is sized for the distinct ones.
 *
 * @param contents says what is hashed
 * @param tokenizer null if whole values are
 */
record BloomIndex(String contents, @Nullable Tokenizer tokenizer, BloomFilter filter) implements IndexType {
    static final double DEFAULT_RATE = 0.025;

    /** A row group with more distinct hashes gets several filters. */
    private static final int MOST_HASHES =
            Integer.highestOneBit((int) (MemoryBudget.INDEX_HASHES.bytes() / HashSet64.BYTES_EACH));

    static BloomIndex ofValues(double rate) {
        return new BloomIndex(
                "values", null, new BloomFilter(rate > 0 ? Math.max(1e-6, Math.min(rate, 0.5)) : DEFAULT_RATE));
    }

    static BloomIndex ofTokens() {
        return new BloomIndex("tokens", Tokenizer.words(), new BloomFilter(0.01));
    }

    /** A search has several n-grams, all of which a filter must mistake, so a higher rate is enough. */
    static BloomIndex ofNgrams(int declared) {
        int length = Math.max(1, declared);
        return new BloomIndex(length + "-grams", Tokenizer.ngrams(length), new BloomFilter(0.05));
    }

    @Override
    public String layout() {
        return "bloom of " + contents + " with probes " + filter.probes();
    }

    @Override
    public boolean supports(Type type) {
        return tokenizer == null ? ValueOrder.supports(type) : type.isText();
    }

    @Override
    public boolean answers(Test test, boolean isOfSubjectItself) {
        return isOfSubjectItself
                && ((test instanceof In in && !in.isNegated()) || (test instanceof Contains && tokenizer != null));
    }

    @Override
    public Probe probe(Type type, Test test, UnaryOperator<ValueRange> bounds) {
        List<long[]> choices = test instanceof Contains search
                ? List.of(hashes(search.text(), search.before() != Edge.ANYTHING, search.after() != Edge.ANYTHING))
                : ((In) test)
                        .values().stream().map(value -> hashes(type, value)).toList();
        int probes = filter.probes();
        return pieces -> {
            for (long[] hashes : choices) {
                if (mayContainAll(pieces, probes, hashes)) {
                    return true;
                }
            }
            return false;
        };
    }

    private long[] hashes(Type type, Object value) {
        if (tokenizer != null) {
            return hashes((Bytes) value, true, true);
        }
        Column column = Column.of(type);
        column.append(value);
        return new long[] {IndexValueHasher.STORED.of(column, 0)};
    }

    private long[] hashes(Bytes text, boolean startsToken, boolean endsToken) {
        LongStream.Builder hashes = LongStream.builder();
        requireNonNull(tokenizer).split(text.array(), 0, text.length(), startsToken, endsToken, hashes);
        return hashes.build().toArray();
    }

    private static boolean mayContainAll(List<IndexByteRange> filters, int probes, long[] hashes) throws IOException {
        for (long hash : hashes) {
            boolean isFound = false;
            for (int i = 0; i < filters.size() && !isFound; i++) {
                isFound = BloomFilter.mayContain(filters.get(i), probes, hash);
            }
            if (!isFound) {
                return false;
            }
        }
        return true;
    }

    @Override
    public Builder builder(Type type) {
        return new Hashes();
    }

    private final class Hashes implements Builder, java.util.function.LongConsumer {
        private static final int RECENT_STRINGS = 1 << 13;

        private final HashSet64 hashes = new HashSet64();
        private final List<byte[]> filters = new ArrayList<>();

        /** The hashes of some strings that were split for this row group. Logs repeat themselves, and hashing is far cheaper. */
        private final long[] recent = new long[tokenizer == null ? 0 : RECENT_STRINGS];

        private final IndexValueHasher recentHasher = IndexValueHasher.unpredictable();

        @Override
        public void add(Column values, int[] rows, boolean hasNulls) {
            if (tokenizer == null) {
                for (int row : rows) {
                    accept(IndexValueHasher.STORED.of(values, row));
                }
                return;
            }
            BytesColumn strings = (BytesColumn) values;
            for (int row : rows) {
                long hash = recentHasher.ofBits(strings, row);
                int slot = (int) hash & (RECENT_STRINGS - 1);
                if (recent[slot] != hash || hash == 0) {
                    recent[slot] = hash;
                    tokenizer.split(strings.data(), strings.start(row), strings.end(row), true, true, this);
                }
            }
        }

        @Override
        public void accept(long hash) {
            if (hashes.add(hash) && hashes.size() == MOST_HASHES) {
                endFilter();
            }
        }

        private void endFilter() {
            filters.add(filter.of(hashes));
            hashes.clear();
        }

        @Override
        public List<byte[]> finish() {
            endFilter();
            List<byte[]> pieces = List.copyOf(filters);
            filters.clear();
            Arrays.fill(recent, 0);
            return pieces;
        }
    }
}
