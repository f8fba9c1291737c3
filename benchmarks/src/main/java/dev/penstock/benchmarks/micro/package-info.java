/** JMH benchmarks of the code that runs once for each message or row. */
@NullMarked
package dev.penstock.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
