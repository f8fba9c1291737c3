/** A real Kafka broker and a real ZooKeeper server, inside this process and on loopback only. */
@NullMarked
package dev.penstock.sandbox;

import org.jspecify.annotations.NullMarked;
