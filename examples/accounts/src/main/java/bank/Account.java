package bank;

/** Its tests are promises that every kind of account must keep. */
public class Account {
  private int balance;

  /* ClassTest StartsEmpty { assertEquals(0, balance); } */

  public int balance() {
    return balance;
  }

  /* Test Adds {
    Current.deposit(30);
    assertEquals(30, Current.balance());
  } */
  public void deposit(int amount) {
    balance += amount;
  }

  /* Test StopsAtTheLimit {
    deposit(10);
    assertThrows(IllegalStateException.class, () -> withdraw(available() + 1));
    assertEquals(10, balance());
  } */
  public void withdraw(int amount) {
    if (amount > available()) {
      throw new IllegalStateException("overdrawn");
    }
    balance -= amount;
  }

  public int available() {
    return balance;
  }
}
