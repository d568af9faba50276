import sqlite3
import arch
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from scipy.stats import chi2, norm

z = norm.isf(0.01)
db = sqlite3.connect(":memory:")

data = pd.read_csv("Returns.csv")
data = data.melt(id_vars="date", var_name="stock", value_name="y")
data = data.query("stock in ['MCD', 'JPM']").dropna()
data = data.sort_values(["stock", "date"]).groupby("stock").tail(5000)
data = data.assign(day=lambda x: x.groupby("stock").cumcount() + 1).reset_index(drop=True)
print(data.shape)


def garch_model(y):
    fit = arch.arch_model(y.values * 100, mean="Zero", rescale=False).fit(last_obs=1000, disp="off")
    variance = fit.forecast(horizon=1, start=999, reindex=True).variance["h.1"]
    return z * variance.shift(1).pow(0.5).values / 100


def ewma_model(lam):
    return lambda y: z * y.pow(2).ewm(alpha=1 - lam, adjust=False).mean().shift(1).pow(0.5)


def hs_model(window):
    return lambda y: -y.rolling(window).quantile(0.01).shift(1)


def ask(text):
    return pd.read_sql(text, db)


def save(method, func, stocks=("MCD",)):
    part = data[data.stock.isin(stocks)]
    rows = part.assign(method=method, risk=part.groupby("stock").y.transform(func)).query("day > 1000")
    rows.to_sql("forecasts", db, if_exists="append", index=False)


both = ("MCD", "JPM")
save("HS", hs_model(1000), both)
save("EWMA", ewma_model(0.94), both)
save("GARCH", garch_model, both)

db.executescript("""
create view flagged as
select *, case when y < -risk then 1 else 0 end as viol from forecasts;
create view totals as
select stock, method, count(*) as days, sum(viol) as violations, avg(viol) as freq,
avg(viol) / 0.01 as vr, avg(risk) as mean_risk
from flagged group by stock, method;
""")

# coverage test
table = ask("select * from totals where stock = 'MCD'")
table["stat"] = table.eval("2 * (violations * log(freq / 0.01) + (days - violations) * log((1 - freq) / 0.99))")
table["pvalue"] = chi2.sf(table.stat, 1)
print(table)

# graph
lines = ask("select date, y, method, -risk as cutoff from forecasts where stock = 'MCD'")
lines["date"] = pd.to_datetime(lines["date"])
lines = lines.pivot(index=["date", "y"], columns="method", values="cutoff").reset_index("y")
lines.plot(figsize=(10, 5), lw=0.8, title="Backtest for McDonald's")
plt.show()

# Exercise 1
print(ask("""select a.method, a.violations as JPM, b.violations as MCD, a.vr as vr_JPM, b.vr as vr_MCD
from totals a join totals b on b.method = a.method and b.stock = 'MCD' where a.stock = 'JPM'"""))
# Both stocks have 39 under HS. For EWMA and especially GARCH, JPM has more.

# Exercise 2
# HS (0.975) is about right. GARCH (1.275) and EWMA (1.95) forecast too little risk.

# Exercise 3
# The null is that the long-run share of days with a violation equals 1%, the alternative is that it is not 1%.

# Exercise 4
save("HS short", hs_model(500))
print(ask("select * from totals where stock = 'MCD' and method like 'HS%'"))
# Eight more violations and a lower average VaR. The bad days leave the window earlier and only about
# five observations determine the percentile.

# Exercise 5
save("EWMA 0.90", ewma_model(0.90))
save("EWMA 0.97", ewma_model(0.97))
print(ask("select method, violations, freq, vr from totals where stock = 'MCD' and method like 'EWMA%' order by method"))
# Higher lambda, fewer violations. 0.90 notices shocks immediately but is unstable, 0.97 is smooth but out of date.

# Exercise 7
pairs = ask("""
with shifted as (
select method, viol, lag(viol) over (partition by method order by date) as yday
from flagged where stock = 'MCD' and method in ('HS', 'EWMA', 'GARCH'))
select method, sum(yday = 0 and viol = 0) as v00, sum(yday = 0 and viol = 1) as v01,
sum(yday = 1 and viol = 0) as v10, sum(yday = 1 and viol = 1) as v11
from shifted where yday is not null group by method
""")
pairs = pairs.eval("""
p = (v01 + v11) / (v00 + v01 + v10 + v11)
p01 = v01 / (v00 + v01)
p11 = v11 / (v10 + v11)
stat = 2 * (v00 * log((1 - p01) / (1 - p)) + v01 * log(p01 / p) + v10 * log((1 - p11) / (1 - p)) + v11 * log(p11 / p))
""")
pairs["pvalue"] = chi2.sf(pairs.stat, 1)
print(pairs.round(4))
# No model is rejected (HS is close). Coverage only counts violations, so they could all come in one crisis.
