#%% load
import numpy as np
import pandas as pd
import matplotlib.pyplot as plt
from scipy import stats
from arch import arch_model

ret = pd.read_csv('Returns.csv', index_col='date', parse_dates=True)
y = ret.MCD.tail(5000)
yy = np.array(y)
VaR = pd.DataFrame(index=y.index)

#%% hs
hs = np.zeros(5000) * np.nan
for i in range(1000, 5000):
    losses = np.sort(-yy[i-1000:i])
    hs[i] = losses[-10]
VaR['HS'] = hs

#%% ewma
sigma = np.zeros(5000) * np.nan
sigma[30] = (yy[:30]**2).mean()
for i in range(30, 4999):
    sigma[i+1] = 0.94*sigma[i] + 0.06*yy[i]**2
VaR['EWMA'] = -stats.norm.ppf(0.01) * sigma

#%% garch
res = arch_model(yy[:1000]*100, mean='Zero').fit(disp='off')
pr = res.params
vol = np.zeros(5000) * np.nan
last = res.conditional_volatility[-1]
for i in range(999, 4999):
    last = np.sqrt(pr['omega'] + pr['alpha[1]']*(yy[i]*100)**2 + pr['beta[1]']*last**2)
    vol[i+1] = last/100
VaR['GARCH'] = -stats.norm.ppf(0.01) * vol

#%% plot
plt.figure()
plt.plot(y, 'k', lw=.2)
plt.plot(-VaR[1000:])
plt.title('VaR')
plt.show()

#%% count
violations = pd.DataFrame({c: np.where(y < -VaR[c], 1, 0)[1000:] for c in VaR}, index=y.index[1000:])
violation_summary = pd.DataFrame()
violation_summary['Violations'] = violations.sum()
violation_summary['Rate'] = violations.mean()
violation_summary['Rate / expected rate'] = violations.mean()/0.01
print(violation_summary)   # ewma looks terrible??

#%% ex 2
forecast_risk = {'HS': 'too much', 'EWMA': 'too little', 'GARCH': 'too little'}
# Answer 10.ex2: EWMA is hugely above one so it shows far too little risk, GARCH a bit too little, HS a bit too much.

#%% ex 4
hs_500 = np.zeros(5000) * np.nan
for i in range(500, 5000):
    losses = np.sort(-yy[i-500:i])
    hs_500[i] = losses[-10]
# Answer 10.ex4: VaR gets smaller with the short window and there are about twice as many violations.

#%% ex 7 (could not get this to run)
independence_results = {}
for c in violations:
    counts = np.zeros((2, 2))
    for before, after in zip(violations[c].shift(1), violations[c]):
        counts[before, after] += 1
    independence_results[c] = dict(zip(['n00', 'n01', 'n10', 'n11'], counts.flatten()))
