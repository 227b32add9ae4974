package shop;

/** Takes the simple name of JUnit's annotation. */
public class Test {}
