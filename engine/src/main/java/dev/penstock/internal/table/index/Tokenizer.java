package dev.penstock.internal.table.index;

import dev.penstock.internal.base.column.WordTokens;
import java.util.function.LongConsumer;

/** Splits strings into what a Bloom filter holds of them. */
interface Tokenizer {
    /**
     * Gives the hashes that any string has which contains this text.
     *
     * @param startsToken whether no letter or digit can come before the text
     * @param endsToken whether none can come after it
     */
    void split(byte[] text, int from, int to, boolean startsToken, boolean endsToken, LongConsumer hashes);

    static Tokenizer words() {
        return (text, from, to, startsToken, endsToken, hashes) -> {
            for (int start = WordTokens.start(text, from, to); start < to; ) {
                int end = WordTokens.end(text, start, to);
                if ((startsToken || start > from) && (endsToken || end < to)) {
                    hashes.accept(IndexValueHasher.STORED.of(text, start, end));
                }
                start = WordTokens.start(text, end, to);
            }
        };
    }

    /** Runs of bytes, not of characters, so that text need not be UTF-8. */
    static Tokenizer ngrams(int length) {
        return (text, from, to, startsToken, endsToken, hashes) -> {
            for (int start = from; start <= to - length; start++) {
                hashes.accept(IndexValueHasher.STORED.of(text, start, start + length));
            }
        };
    }
}
