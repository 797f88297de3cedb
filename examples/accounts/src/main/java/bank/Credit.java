package bank;

/** It may be overdrawn, up to a limit. */
public class Credit extends Account {
  private final int limit;

  /* Test Current { return new Credit(100); } */
  public Credit(int limit) {
    this.limit = limit;
  }

  /* Test StopsAtTheLimit on withdraw {
    inherited();
    withdraw(available());
    assertEquals(-limit, balance());
  } */

  @Override
  public int available() {
    return balance() + limit;
  }
}
