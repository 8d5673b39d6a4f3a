# The figures of an earnings call or release. No model.
format: 1
extends: extract
select: {unanswered: empty}
sections:
  - title: Results
    query: "Reported results: revenue, sales, quarter revenue, quarter sales, earnings per share, EPS, per diluted share, net income"
    style: bullets
    share: 3
  - title: Outlook
    query: "Guidance: full year, range, revenue, sales, earnings per share, EPS, margin, cash flow"
    style: bullets
    share: 2
  - title: Capital returns
    query: "dividend, repurchase, buyback, bought back, returned to shareholders"
    style: bullets
