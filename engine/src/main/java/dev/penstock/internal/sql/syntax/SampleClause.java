package dev.penstock.internal.sql.syntax;

import java.math.BigInteger;

/** {@code SAMPLE size OFFSET offset}. A number up to 1 is a share of the sampling key's range, and a larger one counts rows. */
public record SampleClause(Ratio size, Ratio offset) {
    /** An exact fraction, as it was written. It is not negative. */
    public record Ratio(BigInteger numerator, BigInteger denominator) {
        public static final Ratio ZERO = new Ratio(BigInteger.ZERO, BigInteger.ONE);
        public static final Ratio ONE = new Ratio(BigInteger.ONE, BigInteger.ONE);

        public boolean isZero() {
            return numerator.signum() == 0;
        }

        public int compareToOne() {
            return numerator.compareTo(denominator);
        }

        public Ratio plus(Ratio other) {
            return new Ratio(
                    numerator.multiply(other.denominator).add(other.numerator.multiply(denominator)),
                    denominator.multiply(other.denominator));
        }

        public Ratio dividedBy(Ratio other) {
            return new Ratio(numerator.multiply(other.denominator), denominator.multiply(other.numerator));
        }

        /** This share of a number, rounded down. */
        public BigInteger of(BigInteger whole) {
            return whole.multiply(numerator).divide(denominator);
        }

        @Override
        public String toString() {
            return denominator.equals(BigInteger.ONE) ? numerator.toString() : numerator + " / " + denominator;
        }
    }

    @Override
    public String toString() {
        return "SAMPLE " + size + (offset.isZero() ? "" : " OFFSET " + offset);
    }
}
