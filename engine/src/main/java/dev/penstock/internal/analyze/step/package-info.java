/** The steps of a SELECT, each of which turns resolved expressions into relations. Names are looked up above. */
@NullMarked
package dev.penstock.internal.analyze.step;

import org.jspecify.annotations.NullMarked;
